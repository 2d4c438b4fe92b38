add_library(warpsafe_runtime STATIC ${warpsafe_sim_sources})
target_include_directories(warpsafe_runtime PUBLIC include)
target_compile_features(warpsafe_runtime PUBLIC cxx_std_17)
target_compile_definitions(warpsafe_runtime PRIVATE ${warpsafe_sim_definition})
# A parent without a build type should still get a usable simulator.
target_compile_options(warpsafe_runtime PRIVATE $<$<CONFIG:>:-O2>)
target_link_libraries(warpsafe_runtime PRIVATE ${warpsafe_sim_libraries})
set_target_properties(
  warpsafe_runtime
  PROPERTIES OUTPUT_NAME warpsafe_sim POSITION_INDEPENDENT_CODE ON
)
