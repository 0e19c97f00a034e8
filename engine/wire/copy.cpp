#include "wire/copy.h"

#include "adapter/copy/decoder.h"
#include "adapter/copy/encoder.h"
#include "wire/messages/binary_copy.h"
#include "wire/messages/replies.h"
#include "wire/row_sender.h"

namespace tideline::wire {

namespace {

template <class Decoder>
Async<Blocks> receive_rows(Channel& channel, const EngineLink& link, Decoder& decoder) {
    // Flush and Sync are allowed and ignored, since a client may send them before it knows that this is a
    // COPY.
    while (true) {
        const Message message = co_await channel.receive("dcfHSX");
        link.check_not_canceled();
        if (message.type == 'c') break;
        if (message.type == 'd') decoder.append(message.body);
        if (message.type == 'f')
            throw Error(sqlstate::kQueryCanceled, "COPY from stdin failed: {}",
                        Reader(message.body).string());
        if (message.type == 'X')
            throw Fatal(sqlstate::kProtocolViolation, "the client left in the middle of a COPY");
    }
    co_return decoder.finish();
}

}  // namespace

Async<std::string> copy_from_client(Channel& channel, EngineLink& link, adapter::Request& request) {
    const auto statement = std::get<sql::ast::StatementPtr>(request.statement);
    const auto& copy = *statement->as<sql::ast::CopyFrom>();
    const adapter::Described described = co_await link.describe(statement, request.parameters.types);
    const Schema& columns = described.copied_columns;
    request.copied = adapter::CopiedRows{columns};
    if (is_binary_copy(copy.options)) {
        BinaryCopyDecoder decoder(copy, columns, link.memory_budget());
        reply::copy_response(channel.out(), reply::Copy::In, columns.size(), true);
        request.copied->rows = co_await receive_rows(channel, link, decoder);
    } else {
        adapter::CopyDecoder decoder(copy, columns, link.memory_budget(), link.settings().time_zone);
        reply::copy_response(channel.out(), reply::Copy::In, columns.size(), false);
        request.copied->rows = co_await receive_rows(channel, link, decoder);
    }
    Answer answer(link, std::move(request));
    co_await answer.await_result();
    co_return answer.tag;
}

Async<std::string> copy_to_client(Channel& channel, const EngineLink& link, Answer& answer,
                                  const sql::ast::Options& options) {
    const Schema& columns = answer.rows.value().columns();
    std::optional<adapter::CopyEncoder> encoder;
    if (!is_binary_copy(options)) encoder.emplace(options, columns);
    reply::copy_response(channel.out(), reply::Copy::Out, columns.size(), !encoder);
    std::string line = encoder ? encoder->header() : "";
    if (!line.empty()) reply::copy_data(channel.out(), line);
    bool is_first = true;
    const RowSender sender{channel, link, [&](const adapter::RowQueue& rows) {
                               if (!encoder)
                                   return write_copy_row(channel.out(), rows, std::exchange(is_first, false));
                               line.clear();
                               encoder->encode(rows, line);
                               reply::copy_data(channel.out(), line);
                           }};
    const std::size_t sent = co_await sender.send(answer);
    if (!encoder) write_copy_trailer(channel.out(), is_first);
    reply::bare(channel.out(), reply::Bare::CopyDone);
    co_return fmt::format("COPY {}", sent);
}

}  // namespace tideline::wire
