tideline_layer(expr
    PUBLIC tideline::core
    PRIVATE absl::inlined_vector absl::strings OpenSSL::Crypto PkgConfig::mpfr PkgConfig::pcre2 PkgConfig::re2)
configure_file(version.h.in generated/expr/version.h)
target_include_directories(tideline_expr PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
