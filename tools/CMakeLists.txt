# What only the programs use. Each folder may use only those before it.
add_subdirectory(io)  # cholmod.h reads files too
if(NOT YOKE_PROGRAMS)
  return()
endif()
foreach(folder cli gallery telemetry plot verify hpl suite check burn report)
  add_subdirectory(${folder})
endforeach()
