include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/add_device_objects.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/translate_for_simulator.cmake")

#[=[
warpsafe_add_sources(<target> <file>...)

Compiles .cu or .hip files into <target> for the chosen back end and architectures, with the guard
included, and links the runtime. See docs/cmake.md.
#]=]
function(warpsafe_add_sources target)
  _warpsafe_require_target(
    warpsafe_add_sources "${target}" EXECUTABLE STATIC_LIBRARY SHARED_LIBRARY MODULE_LIBRARY
  )
  if(NOT ARGN)
    _warpsafe_fail(
      "warpsafe_add_sources(${target}) names no file"
      "one or more .cu or .hip files"
      "none"
      "list them after the target"
    )
  endif()

  set(sources "")
  set(generated "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE source)
    get_property(is_generated SOURCE "${source}" PROPERTY GENERATED)
    if(is_generated)
      list(APPEND generated "${source}")
    elseif(NOT EXISTS "${source}")
      _warpsafe_fail(
        "warpsafe_add_sources(${target}) names a missing file"
        "a file, or the absolute path of an earlier add_custom_command's OUTPUT"
        "nothing at ${source}"
        "correct the path"
      )
    endif()
    if(source MATCHES "\\.(h|hpp|cuh)$")
      target_sources(${target} PRIVATE "${source}")
    else()
      list(APPEND sources "${source}")
    endif()
  endforeach()

  if(sources)
    _warpsafe_add_device_objects(objects ${target} ${sources})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    if(TARGET warpsafe_sim_compile)
      _warpsafe_translate_for_simulator(${objects})
    endif()
    if(generated)
      # A custom command has a rule only in its own directory.
      add_custom_target(${objects}_inputs DEPENDS ${generated})
      add_dependencies(${objects} ${objects}_inputs)
      set_property(SOURCE ${generated} TARGET_DIRECTORY ${objects} PROPERTY GENERATED TRUE)
    endif()
  endif()

  # Not target_link_libraries, which would fix the caller's choice of plain or keyword signature.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES warpsafe::warp)
  set_property(
    TARGET ${target}
    APPEND
    PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:warpsafe::warp>
  )
  # CMake would pick HIP's linker, which a C++-only directory does not have.
  get_target_property(linker ${target} LINKER_LANGUAGE)
  if(NOT linker)
    set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
  endif()
endfunction()
