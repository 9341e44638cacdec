yoke_add_component(ordering
  amd.cpp
  graph.cpp
  matching.cpp
  methods.cpp
  metis.cpp
  nd/bisect.cpp
  nd/coarsen.cpp
  nd/dissect.cpp
  nd/hierarchy.cpp
  nd/leaf.cpp
  nd/reduce.cpp
  nd/refine.cpp
  nd/scratch.cpp
  nd/team.cpp
  USES yoke_matrix)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_ordering)

foreach(library AMD METIS)
  if(${library}_FOUND)
    target_link_libraries(yoke_ordering PRIVATE yoke::${library})
    target_compile_definitions(yoke_ordering PRIVATE YOKE_HAS_${library})
  endif()
endforeach()
