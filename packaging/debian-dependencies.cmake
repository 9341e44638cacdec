# CPack runs this when the files are staged. Its own search for dependencies would include those of
# the modules, and so make CUDA a requirement.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(staged ${CPACK_TEMPORARY_DIRECTORY})
file(GLOB_RECURSE binaries ${staged}/*)
list(FILTER binaries INCLUDE REGEX "/(bin/[^/]+|libyoke[^/]*\\.so\\.[0-9]+\\.[0-9.]+)$")

# dpkg-shlibdeps wants to be in a source package, and takes what is beside a DEBIAN folder as ours.
set(source ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
file(WRITE ${source}/debian/control "")
file(MAKE_DIRECTORY ${staged}/DEBIAN)
execute_process(COMMAND dpkg-shlibdeps -O ${binaries} WORKING_DIRECTORY ${source}
  OUTPUT_VARIABLE found ERROR_VARIABLE complaints RESULT_VARIABLE status)
file(REMOVE_RECURSE ${staged}/DEBIAN)

if(NOT status EQUAL 0 OR NOT found MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "A .deb can depend only on libraries from Debian packages; for a build with "
    "others, use cpack -G TGZ.\n${complaints}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
