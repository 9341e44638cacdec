/* For programs that name the header by its folder, as it lies on Debian and Fedora. */

#include "../cholmod.h"
