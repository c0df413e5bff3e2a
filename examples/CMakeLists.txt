add_custom_target(examples ALL)
