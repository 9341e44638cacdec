# The kinds of target that the project builds, and the settings that they share.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  else()
    # The build type is the client's to set. With none, optimize our own folders all the same.
    string(PREPEND CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS_RELEASE} ")
  endif()
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# Run paths within the tree are relative, so a build can be moved to another machine.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Most of a source's compile time goes to headers that its neighbours parse too, so the C++ sources
# of a target in one folder are one translation unit. Their private names must therefore differ.
# Highway includes a source once for each instruction set, so such a source stays alone.
function(yoke_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes a source that is included for a header.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    file(STRINGS ${source} repeats_itself REGEX "^#define HWY_TARGET_INCLUDE")
    if(NOT repeats_itself)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# For sources whose loops are to be vectorized only where they ask for it, so that Highway's scalar
# target is scalar. Nobody reads errno or the exception flags.
function(yoke_vectorize_on_request)
  set_source_files_properties(${ARGN} PROPERTIES
    COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-fno-tree-vectorize")
endfunction()

# Warnings, and the include path of the project's own code. The library cannot see the tools.
function(yoke_configure_target target)
  target_include_directories(${target}
    PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  set(library ${PROJECT_SOURCE_DIR}/src)
  cmake_path(IS_PREFIX library ${CMAKE_CURRENT_SOURCE_DIR} is_in_library)
  if(NOT is_in_library)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  endif()
  if(YOKE_UNITY)  # once all its sources are known
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL yoke_group_sources ${target})")
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion>"
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra>")
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  if(YOKE_SANITIZE)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endif()
  if(YOKE_SANITIZE AND folder MATCHES "${YOKE_SANITIZE}")  # GCC warns falsely of instrumented code
    target_compile_options(${target} PRIVATE -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS
      -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  elseif(YOKE_WERROR)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
  endif()
endfunction()

# yoke_add_component(NAME SOURCES... [USES TARGET...]): the internals of one folder, as the static
# library yoke_NAME. The library, the programs and the tests all link these.
function(yoke_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_library(yoke_${name} STATIC EXCLUDE_FROM_ALL ${arg_UNPARSED_ARGUMENTS})
  yoke_configure_target(yoke_${name})
  set_target_properties(yoke_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(yoke_${name} PUBLIC yoke_core ${arg_USES})
endfunction()

# yoke_add_library(TARGET NAME EXPORTS FILE HEADERS FOLDER): a shared library for users, who know it
# as yoke::NAME. It exports only what the linker's version script FILE lists.
function(yoke_add_library target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "EXPORTS;HEADERS" "")
  add_library(${target} SHARED)
  add_library(yoke::${name} ALIAS ${target})
  yoke_configure_target(${target})
  # What is released stays compatible, so the name that programs load never changes.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${arg_EXPORTS}
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${arg_HEADERS}>)
  target_link_options(${target} PRIVATE LINKER:--version-script=${arg_EXPORTS})
  target_link_libraries(${target} PRIVATE yoke_core)
  yoke_allow_sysroot(${target})
endfunction()

# A compiler with a sysroot of its own, such as conda's, looks only there for the libraries that
# ours need in turn, and so fails to link a program that would run.
function(yoke_allow_sysroot library)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-sysroot
    OUTPUT_VARIABLE sysroot OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(sysroot)
    target_link_options(${library} INTERFACE LINKER:--allow-shlib-undefined)
  endif()
endfunction()

# yoke_add_module(NAME SOURCES... [USES TARGET...]): lib/yoke/NAME.so, loaded on first use.
function(yoke_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_library(yoke_module_${name} MODULE ${arg_UNPARSED_ARGUMENTS})
  yoke_configure_target(yoke_module_${name})
  set_target_properties(yoke_module_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/yoke
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_link_libraries(yoke_module_${name} PRIVATE yoke_core ${arg_USES})
  add_dependencies(yoke yoke_module_${name})
  set_property(GLOBAL APPEND PROPERTY YOKE_MODULES yoke_module_${name})
endfunction()

# yoke_embed_kernels(TARGET FILE...): the target's sources may include "PATH/FOLDER/NAME.cl.hpp" for
# PATH/FOLDER/NAME.cl in src/ or tools/, and get its text as embedded::FOLDER_NAME.
function(yoke_embed_kernels target)
  set(root ${PROJECT_BINARY_DIR}/embedded)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX REPLACE "^[a-z]+/(.*)$" "\\1" file ${file})
    string(REGEX REPLACE "^(.*/)?([^/]+)/([^/]+)\\.cl$" "\\2_\\3" name ${file})
    file(CONFIGURE OUTPUT ${root}/${file}.hpp @ONLY CONTENT "#pragma once
namespace yoke::embedded {
inline constexpr const char* @name@ = R\"yoke(@text@)yoke\";
}
")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${root})
endfunction()

# yoke_embed_headers(TARGET HEADER...): the headers of src/ that kernels include when NVRTC compiles
# them, as the entries {"name", "text"} of kernel_headers.inc.
function(yoke_embed_headers target)
  set(entries "")
  foreach(header IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${header})
    file(READ ${PROJECT_SOURCE_DIR}/src/${header} text)
    string(APPEND entries "{\"${header}\", R\"yoke(${text})yoke\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT kernel_headers.inc CONTENT "@entries@" @ONLY)
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# yoke_add_program(NAME SOURCES... [USES TARGET...]): bin/NAME.
function(yoke_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_executable(${name}_program ${arg_UNPARSED_ARGUMENTS})
  yoke_configure_target(${name}_program)
  # One in C is linked as C++ too, to get the run-time libraries of any sanitizers.
  set_target_properties(${name}_program PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX)
  target_link_libraries(${name}_program PRIVATE ${arg_USES})
endfunction()
