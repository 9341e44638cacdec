yoke_add_program(cholmod-client-peer client.c USES yoke::peer_cholmod)
yoke_add_program(cholmod-client-yoke client.c USES yoke::cholmod)
yoke_add_program(cholmod-client-yoke-long client.c USES yoke::cholmod)
target_compile_definitions(cholmod-client-peer_program PRIVATE LONG_INDICES)
target_compile_definitions(cholmod-client-yoke-long_program PRIVATE LONG_INDICES)
yoke_add_program(cholmod-client-native native.cpp USES yoke yoke_gallery)

configure_file(compare ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compare-cholmod-client COPYONLY)
