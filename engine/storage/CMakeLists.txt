tideline_layer(storage PUBLIC tideline::core PRIVATE SQLite::SQLite3 PkgConfig::lz4 PkgConfig::xxhash ZLIB::ZLIB)
