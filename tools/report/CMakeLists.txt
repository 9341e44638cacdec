yoke_add_component(report comparison.cpp page.cpp plots.cpp reader.cpp
  USES yoke_plot yoke_suite yoke_json)
