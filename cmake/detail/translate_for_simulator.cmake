include_guard(GLOBAL)

# Has the sources of `objects` compiled through sim/rewrite, ahead of any launcher of the user's.
function(_warpsafe_translate_for_simulator objects)
  get_property(launcher TARGET ${objects} PROPERTY CXX_COMPILER_LAUNCHER)
  set_property(
    TARGET ${objects}
    PROPERTY CXX_COMPILER_LAUNCHER $<TARGET_FILE:warpsafe_sim_compile> ${launcher}
  )
  add_dependencies(${objects} warpsafe_sim_compile)

  # OBJECT_DEPENDS cannot name a target, so the translator's sources stand in for it.
  get_target_property(translator warpsafe_sim_compile SOURCES)
  get_target_property(sources ${objects} SOURCES)
  set_property(SOURCE ${sources} TARGET_DIRECTORY ${objects} PROPERTY OBJECT_DEPENDS ${translator})
endfunction()
