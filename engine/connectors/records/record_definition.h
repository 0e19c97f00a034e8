// The part of CREATE SOURCE that all readers of records share: columns, formats, INCLUDE and ENVELOPE.
#pragma once

#include "connectors/records/record_source.h"
#include "connectors/sniffing/sniffer.h"

namespace tideline::connectors {

struct ConnectorTraits {
    std::string_view name;  ///< "a file source"
    OptionTable options;
    std::vector<sql::ast::Inclusion::Kind> inclusions;
    bool reads_files = false;  ///< Whether it must find for itself where records end.
    std::string topic;
};

class RecordDefinition {
public:
    RecordDefinition(const sql::ast::CreateSource& statement, const Preparation& preparation,
                     const ConnectorTraits& traits);

    /// Whether the columns cannot be known without sniffing.
    bool lacks_columns() const;
    void set_compression(sql::ast::Compression compression);
    /// Does nothing for a saved definition, in which all is settled.
    void sniff(ByteOpener open, bool may_grow);
    /// Only after any sniffing.
    Framing framing() const;
    bool carries_times() const;
    void declare_volatile(std::string reason) {
        prepared.volatility = catalog::Volatility::Volatile;
        prepared.volatility_reason = std::move(reason);
    }

    /// `connector` is what follows FROM.
    PreparedSource finish(std::string_view connector, std::unique_ptr<RecordReader> reader);

    ConnectorOptions options;
    PreparedSource prepared;

private:
    void check_clauses(const ConnectorTraits& traits) const;
    bool decodes_keys() const;
    std::unique_ptr<Envelope> make_envelope(RowDecoder decoder) const;
    std::string decoding_clauses() const;

    const sql::ast::CreateSource& statement_;
    const Preparation& preparation_;
    std::string topic_;
    bool reads_files_;
    bool has_keys_;
    std::optional<sql::ast::Format> key_format_;
    sql::ast::Format format_;
    SourceColumns columns_;
    Framing framing_;
};

std::string_view compression_clause(sql::ast::Compression compression);

}  // namespace tideline::connectors
