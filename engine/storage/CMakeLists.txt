tideline_layer(storage PUBLIC tideline::catalog PRIVATE absl::strings SQLite::SQLite3 PkgConfig::lz4 PkgConfig::xxhash ZLIB::ZLIB PkgConfig::secret)
