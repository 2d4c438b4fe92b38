# Added by _warpsafe_add_device_objects, which sets `objects`, `owner` and `sources`.
# Under an older parent's policies, LANGUAGE CXX on a .hip file would yield no object.
cmake_minimum_required(VERSION 3.25)

get_property(language GLOBAL PROPERTY _WARPSAFE_LANGUAGE)
get_property(target_flags GLOBAL PROPERTY _WARPSAFE_TARGET_FLAGS)
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_HIP_ARCHITECTURES OFF)
if(NOT CMAKE_${language}_COMPILE_OBJECT)
  enable_language(${language})
endif()

if(language STREQUAL "CXX")
  # These change nothing for the compiler. They tell an editor what the simulator's build implies.
  string(PREPEND CMAKE_CXX_FLAGS "-std=gnu++${CMAKE_CXX_STANDARD_COMPUTED_DEFAULT} ")
  list(APPEND target_flags "SHELL:-include hip/hip_runtime.h")
endif()

add_library(${objects} OBJECT EXCLUDE_FROM_ALL ${sources})
set_source_files_properties(${sources} PROPERTIES LANGUAGE ${language})
set_target_properties(
  ${objects}
  PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF _WARPSAFE_OWNER ${owner}
)
string(TOLOWER ${language} feature_prefix)
target_compile_features(${objects} PRIVATE ${feature_prefix}_std_17)
target_link_libraries(${objects} PRIVATE warpsafe::warp)

get_target_property(owner_type ${owner} TYPE)
set(prefix "")
if(owner_type STREQUAL "INTERFACE_LIBRARY")
  set(prefix INTERFACE_)
endif()
foreach(property IN ITEMS COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
  set_property(
    TARGET ${objects}
    PROPERTY ${property} "$<TARGET_PROPERTY:${owner},${prefix}${property}>"
  )
endforeach()

# A standard that the owner requires, itself or through what it links: the newest that this
# compiler has up to that one.
set(features "$<TARGET_PROPERTY:${owner},${prefix}COMPILE_FEATURES>")
set(standard 17)
foreach(wanted IN ITEMS 20 23 26)
  if(${feature_prefix}_std_${wanted} IN_LIST CMAKE_${language}_COMPILE_FEATURES)
    set(standard ${wanted})
  endif()
  foreach(feature IN ITEMS cxx_std_${wanted} ${feature_prefix}_std_${wanted})
    set_property(
      TARGET ${objects}
      APPEND
      PROPERTY
        COMPILE_FEATURES "$<$<IN_LIST:${feature},${features}>:${feature_prefix}_std_${standard}>"
    )
  endforeach()
endforeach()

# Only a linked target can mark a folder as a system folder without adding it.
add_library(${objects}_system INTERFACE)
set_property(
  TARGET ${objects}_system
  PROPERTY
    INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
      "$<TARGET_PROPERTY:${owner},${prefix}SYSTEM_INCLUDE_DIRECTORIES>"
      # The owner's PUBLIC ones. No property tells which of its PRIVATE folders are system folders.
      "$<TARGET_PROPERTY:${owner},INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>"
)
target_link_libraries(${objects} PRIVATE ${objects}_system)

target_compile_options(
  ${objects}
  PRIVATE ${target_flags} "SHELL:-include warp/detail/assert_pass.h"
)
