add_library(warpsafe_runtime STATIC ${warpsafe_sim_sources})
target_include_directories(warpsafe_runtime PUBLIC include)
target_compile_features(warpsafe_runtime PUBLIC cxx_std_17)
target_compile_definitions(warpsafe_runtime PRIVATE ${warpsafe_sim_definition})
# Whatever the build type: the scheduler is where the time goes, and nobody steps through it.
target_compile_options(warpsafe_runtime PRIVATE -O2 -fno-semantic-interposition -fno-lto)
target_link_libraries(warpsafe_runtime PRIVATE ${warpsafe_sim_libraries})
set_target_properties(
  warpsafe_runtime
  PROPERTIES OUTPUT_NAME warpsafe_sim POSITION_INDEPENDENT_CODE ON
)

file(GLOB rewrite_sources CONFIGURE_DEPENDS "${warpsafe_root_glob}/sim/rewrite/*")
add_executable(warpsafe_sim_compile EXCLUDE_FROM_ALL ${rewrite_sources})
target_compile_definitions(warpsafe_sim_compile PRIVATE "WARPSAFE_ROOT=\"${PROJECT_SOURCE_DIR}\"")
target_compile_features(warpsafe_sim_compile PRIVATE cxx_std_17)
# Whatever the build type: it takes longer to optimise than that would ever save.
target_compile_options(warpsafe_sim_compile PRIVATE -O0 -g0)
set_target_properties(
  warpsafe_sim_compile
  PROPERTIES OUTPUT_NAME warpsafe-sim-compile UNITY_BUILD ON
)
