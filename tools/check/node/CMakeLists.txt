# `yoke check` across processes: each device's child, a node's parent, and the summary.
yoke_add_component(node_check child.cpp messages.cpp node.cpp roster.cpp summary.cpp
  USES yoke_check yoke_cli)
