tideline_layer(sql PUBLIC tideline::catalog PRIVATE ${PG_QUERY_LIBRARY} ${PROTOBUF_C_LIBRARY} PkgConfig::re2)
