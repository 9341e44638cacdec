if(YOKE_PYTHON)
  add_subdirectory(python)
endif()
