add_subdirectory(c)
if(YOKE_PYTHON)
  add_subdirectory(python)
endif()
