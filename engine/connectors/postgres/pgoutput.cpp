#include "connectors/postgres/pgoutput.h"

#include "core/big_endian.h"
#include "core/error.h"

namespace tideline::connectors::postgres {

Lsn parse_lsn(std::string_view text) {
    const std::size_t slash = text.find('/');
    return std::stoull(std::string(text.substr(0, slash)), nullptr, 16) << 32 |
           std::stoull(std::string(text.substr(slash + 1)), nullptr, 16);
}

std::string format_lsn(Lsn lsn) {
    return fmt::format("{:X}/{:X}", lsn >> 32, static_cast<std::uint32_t>(lsn));
}

namespace pgoutput {
namespace {

Error malformed() {
    return Error(sqlstate::kProtocolViolation, "PostgreSQL sent a malformed replication message");
}

using MessageReader = big_endian::Reader<malformed>;

Tuple read_tuple(MessageReader& in) {
    Tuple cells(in.integer<std::uint16_t>());
    for (Cell& cell : cells) {
        const char kind = in.integer<char>();
        if (kind == 't') {
            cell = {Cell::Kind::Text, in.bytes(in.integer<std::uint32_t>())};
        } else if (kind == 'n' || kind == 'u') {
            cell = {kind == 'n' ? Cell::Kind::Null : Cell::Kind::Unchanged, {}};
        } else {
            throw malformed();
        }
    }
    return cells;
}

Change read_change(MessageReader& in, char operation) {
    Change change{.relation = in.integer<Oid>(), .removes = operation != 'I', .adds = operation != 'D'};
    char part = in.integer<char>();
    if (part == 'O' || part == 'K') {
        change.has_old_row = part == 'O';
        change.before = read_tuple(in);
        if (!change.adds) return change;
        part = in.integer<char>();
    }
    if (part != 'N' || !change.adds) throw malformed();
    change.after = read_tuple(in);
    return change;
}

Relation read_relation(MessageReader& in) {
    Relation relation{in.integer<Oid>(), {}};
    in.string();         // The schema,
    in.string();         // the name
    in.integer<char>();  // and the replica identity.
    for (auto count = in.integer<std::uint16_t>(); count > 0; --count) {
        const bool is_in_identity = (in.integer<char>() & 1) != 0;
        relation.columns.push_back(
            {std::string(in.string()), in.integer<Oid>(), in.integer<std::int32_t>(), is_in_identity});
    }
    return relation;
}

Truncate read_truncate(MessageReader& in) {
    Truncate truncate;
    auto count = in.integer<std::uint32_t>();
    for (in.integer<char>(); count > 0; --count) truncate.relations.push_back(in.integer<Oid>());
    return truncate;
}

}  // namespace

Message decode(std::string_view bytes) {
    constexpr std::size_t kTimeBytes = 8;
    MessageReader in(bytes);
    const char envelope = in.integer<char>();
    if (envelope == 'k') {
        const auto sent = in.integer<Lsn>();
        in.bytes(kTimeBytes);
        return Keepalive{sent, in.integer<char>() != 0};
    }
    if (envelope != 'w') throw malformed();
    in.bytes(2 * sizeof(Lsn) + kTimeBytes);
    switch (const char kind = in.integer<char>()) {
        case 'B': return Begin{in.integer<Lsn>(), in.integer<std::uint64_t>()};
        case 'C': in.bytes(1 + sizeof(Lsn)); return Commit{in.integer<Lsn>()};
        case 'R': return read_relation(in);
        case 'I':
        case 'U':
        case 'D': return read_change(in, kind);
        case 'T': return read_truncate(in);
        case 'O':
        case 'Y': return {};
        default: throw malformed();
    }
}

std::string encode_status(Lsn durable, bool wants_reply) {
    std::string message = "r";
    // Written, flushed and applied; then a time, which the server only displays.
    for (const std::uint64_t number : {durable, durable, durable, Lsn{0}})
        big_endian::append(number, message);
    return message + static_cast<char>(wants_reply);
}

}  // namespace pgoutput
}  // namespace tideline::connectors::postgres
