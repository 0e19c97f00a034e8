tideline_layer(connectors
    PUBLIC tideline::sql absl::inlined_vector
    PRIVATE tideline::expr PkgConfig::curl PkgConfig::pugixml PkgConfig::rdkafka PkgConfig::re2 SQLite::SQLite3
            PkgConfig::snappy PkgConfig::xxhash PkgConfig::zstd PostgreSQL::PostgreSQL ZLIB::ZLIB absl::strings)
