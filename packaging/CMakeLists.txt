# What `cmake --install` and CPack put where. Every path in the result is relative to the file that
# holds it, so the prefix may be chosen when installing, and may be moved afterwards.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(bindir ${CMAKE_INSTALL_BINDIR})
set(libdir ${CMAKE_INSTALL_LIBDIR})
set(includedir ${CMAKE_INSTALL_INCLUDEDIR})

# The path from one folder of the installation to another.
function(yoke_path_between from to result)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from})
  set(${result} ${to} PARENT_SCOPE)
endfunction()

# Targets in FOLDER find our libraries beside them, and others' where they were when linking.
function(yoke_set_run_path folder)
  yoke_path_between(${folder} ${libdir} to_libraries)
  set_property(TARGET ${ARGN} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}")
  set_property(TARGET ${ARGN} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Libraries and headers. cholmod.h has a folder of its own, so that it never hides CHOLMOD's.
yoke_set_run_path(${libdir} yoke yoke_c yoke_cholmod yoke_core)
install(TARGETS yoke yoke_c EXPORT yoke INCLUDES DESTINATION ${includedir})
install(TARGETS yoke_cholmod EXPORT yoke INCLUDES DESTINATION ${includedir}/yoke-cholmod)
install(TARGETS yoke_core EXPORT yoke LIBRARY NAMELINK_SKIP)
install(DIRECTORY ../include/yoke TYPE INCLUDE)
install(FILES ../bindings/c/include/yoke.h ${YOKE_FORTRAN_SOURCE} TYPE INCLUDE)
target_sources(yoke_fortran INTERFACE $<INSTALL_INTERFACE:${includedir}/yoke.f90>)
install(TARGETS yoke_fortran EXPORT yoke)
install(DIRECTORY ../compat/cholmod/include/ DESTINATION ${includedir}/yoke-cholmod
  FILES_MATCHING PATTERN *.h)

# What has another library's name is in a folder of its own, which only its users search.
yoke_set_run_path(${libdir}/yoke-pardiso yoke_pardiso)
install(TARGETS yoke_pardiso LIBRARY DESTINATION ${libdir}/yoke-pardiso)
install(FILES yoke-cholmod/CHOLMODConfig.cmake DESTINATION ${libdir}/yoke-cholmod)
install(FILES yoke-cholmod/libcholmod.so.in DESTINATION ${libdir}/yoke-cholmod RENAME libcholmod.so)

get_property(modules GLOBAL PROPERTY YOKE_MODULES)
if(modules)
  yoke_set_run_path(${libdir}/yoke ${modules})
  install(TARGETS ${modules} LIBRARY DESTINATION ${libdir}/yoke)
endif()

# For CMake and pkg-config.
install(EXPORT yoke FILE yoke-config.cmake NAMESPACE yoke:: DESTINATION ${libdir}/cmake/yoke)
write_basic_package_version_file(version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/version.cmake
  DESTINATION ${libdir}/cmake/yoke RENAME yoke-config-version.cmake)

yoke_path_between(${libdir}/pkgconfig ${includedir} to_headers)
get_property(link_options TARGET yoke PROPERTY INTERFACE_LINK_OPTIONS)
string(REPLACE "LINKER:" " -Wl," link_options "${link_options}")
foreach(name yoke yoke-c yoke-cholmod)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${libdir}/pkgconfig)
endforeach()

# Programs. The man page and the completion both come from --help, and so stay true.
if(YOKE_PROGRAMS)
  yoke_set_run_path(${bindir} yoke_program xhpl_program shocdriver_program)
  install(TARGETS yoke_program xhpl_program shocdriver_program)
  install(FILES yoke.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME yoke)
  if(NOT CMAKE_CROSSCOMPILING)
    set(writer ${CMAKE_CURRENT_SOURCE_DIR}/write-man-page)
    add_custom_command(OUTPUT yoke.1 COMMAND ${writer} $<TARGET_FILE:yoke_program> yoke.1
      DEPENDS yoke_program ${writer} man-page.awk VERBATIM)
    add_custom_target(yoke_man_page ALL DEPENDS yoke.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/yoke.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
endif()

install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  include(packages.cmake)
endif()
