# The probes must run for each consumer's own architectures, so everything but the kernel library is
# installed as source, and the package adds that folder to the consumer's build.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(warpsafe_sources_dir "${CMAKE_INSTALL_DATADIR}/warpsafe")
set(warpsafe_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/warpsafe")

install(FILES CMakeLists.txt LICENSE DESTINATION "${warpsafe_sources_dir}")
install(DIRECTORY cmake include probes sim DESTINATION "${warpsafe_sources_dir}")
install(DIRECTORY kernels/include DESTINATION "${warpsafe_sources_dir}/kernels")
install(
  DIRECTORY tools/audit
  DESTINATION "${warpsafe_sources_dir}/tools"
  FILES_MATCHING
  PATTERN *.py
  PATTERN __pycache__ EXCLUDE
)
install(DIRECTORY tools/report tools/run tools/scan DESTINATION "${warpsafe_sources_dir}/tools")
install(DIRECTORY docs/ TYPE DOC)
install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/warpsafe-audit" TYPE BIN)

set(warpsafe_kernels_names "")
if(WARPSAFE_BUILD_KERNELS)
  set(warpsafe_kernels_names "${warpsafe_names}")
  set_property(TARGET warpsafe_kernels PROPERTY EXPORT_NAME kernels)
  install(TARGETS warpsafe_kernels EXPORT warpsafe-kernels)
  install(EXPORT warpsafe-kernels NAMESPACE warpsafe:: DESTINATION "${warpsafe_package_dir}")
endif()

configure_package_config_file(
  cmake/package/warpsafe-config.cmake.in
  package/warpsafe-config.cmake
  INSTALL_DESTINATION "${warpsafe_package_dir}"
  PATH_VARS warpsafe_sources_dir
  NO_SET_AND_CHECK_MACRO
  NO_CHECK_REQUIRED_COMPONENTS_MACRO
)
write_basic_package_version_file(
  package/warpsafe-config-version.cmake
  COMPATIBILITY SameMajorVersion
)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${warpsafe_package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  string(
    TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}-${warpsafe_backend}"
    CPACK_SYSTEM_NAME
  )
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/build/" "/\\.git(/|$)" /__pycache__/)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
