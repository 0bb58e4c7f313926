# For find_package(libanc), which gives the target libanc::anc. The flags are pkg-config's.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
get_filename_component(libanc_module "${CMAKE_CURRENT_LIST_DIR}/../../pkgconfig/libanc.pc" ABSOLUTE)
pkg_check_modules(libanc_pc REQUIRED QUIET IMPORTED_TARGET "${libanc_module}")
if(NOT TARGET libanc::anc)
  add_library(libanc::anc INTERFACE IMPORTED)
  target_link_libraries(libanc::anc INTERFACE PkgConfig::libanc_pc)
endif()
