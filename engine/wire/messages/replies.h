// The messages that a server sends, under the protocol's names for them.
#pragma once

#include "adapter/row_queue.h"
#include "core/values/type_oids.h"
#include "wire/messages/message.h"

namespace tideline::wire {

/// Which of a list of values are in binary rather than text.
class Formats {
public:
    Formats() = default;
    /// Reads the codes of a Bind message.
    explicit Formats(Reader& in);

    /// Throws unless there are no codes, one for all, or one for each.
    void check(std::size_t values, std::string_view what) const;
    bool is_binary(std::size_t index) const {
        return !codes_.empty() && codes_[codes_.size() == 1 ? 0 : index] == 1;
    }

private:
    std::vector<std::int16_t> codes_;
};

namespace reply {

/// The messages that have no body.
enum class Bare : char {
    ParseComplete = '1',
    BindComplete = '2',
    CloseComplete = '3',
    CopyDone = 'c',
    EmptyQuery = 'I',
    NoData = 'n',
    PortalSuspended = 's',
};
enum class Authentication : std::uint8_t { Ok = 0, Sasl = 10, SaslContinue = 11, SaslFinal = 12 };
enum class Copy : char { In = 'G', Out = 'H' };

void bare(Writer& out, Bare message);
void authentication(Writer& out, Authentication step, std::string_view data = {});
void parameter_status(Writer& out, std::string_view name, std::string_view value);
void ready_for_query(Writer& out, adapter::TransactionStatus status);
void command_complete(Writer& out, std::string_view tag);

void parameter_description(Writer& out, const std::vector<Oid>& types);
void row_description(Writer& out, const Schema& columns, const Formats& formats);
/// Of the queue's first row.
void data_row(Writer& out, const adapter::RowQueue& rows, const Formats& formats);
void copy_response(Writer& out, Copy direction, std::size_t columns, bool is_binary);
void copy_data(Writer& out, std::string_view line);

/// An error's position is a byte offset into `text`. Clients are told it in characters.
void error(Writer& out, const Error& error, std::string_view text);
void fatal(Writer& out, const Error& error);
void notice(Writer& out, std::string_view message);

}  // namespace reply
}  // namespace tideline::wire
