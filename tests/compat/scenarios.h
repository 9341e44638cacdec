/* What joins the differential test to its client, scenarios.c. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The four builds of the client. Each plays the scenario of that name. */
void cholmod_int(const char* scenario, unsigned seed);
void cholmod_long(const char* scenario, unsigned seed);
void peer_cholmod_int(const char* scenario, unsigned seed);
void peer_cholmod_long(const char* scenario, unsigned seed);

/* The client tells all that it sees through this. */
void observe(int line, const char* what, double value);

#ifdef __cplusplus
}
#endif
