yoke_add_component(report chart.cpp comparison.cpp page.cpp plots.cpp reader.cpp
  USES yoke_bsde yoke_io yoke_suite nlohmann_json::nlohmann_json)
