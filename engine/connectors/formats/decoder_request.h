// All that a format is given to make its decoder from.
#pragma once

#include "connectors/definition.h"
#include "connectors/formats/decoder.h"

namespace tideline::connectors {

struct RegistryLogin {
    std::string user;
    std::optional<Secret> password;
};

struct DecoderRequest {
    sql::ast::Format& format;  ///< Whatever is looked up for it is written into it.
    SourceColumns
        columns;  ///< Empty to take the format's own. For a key, those of the value that it may share.
    bool is_key = false;
};

/// What a source's key and value decoders share.
struct DecodingContext {
    const ConnectorOptions& options;
    sql::ast::EnvelopeClause::Kind envelope;
    bool reads_files = false;
    std::string topic;  ///< Names the subjects in a schema registry.
    RegistryLogin registry_login;
    std::stop_token stop;
};

}  // namespace tideline::connectors
