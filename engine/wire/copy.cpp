#include "wire/copy.h"

#include "adapter/copy/decoder.h"
#include "adapter/copy/encoder.h"
#include "wire/messages/replies.h"
#include "wire/row_sender.h"

namespace tideline::wire {

Async<std::string> copy_from_client(Channel& channel, EngineLink& link, adapter::Request& request) {
    const auto statement = std::get<sql::ast::StatementPtr>(request.statement);
    const adapter::Described described = co_await link.describe(statement, request.parameters.types);
    adapter::CopyDecoder decoder(*statement->as<sql::ast::CopyFrom>(), described.copied_columns,
                                 link.memory_budget());
    reply::copy_response(channel.out(), reply::Copy::In, described.copied_columns.size());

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
    request.copied = adapter::CopiedRows{described.copied_columns, decoder.finish()};
    Answer answer(link, std::move(request));
    co_await answer.await_result();
    co_return answer.tag;
}

Async<std::string> copy_to_client(Channel& channel, const EngineLink& link, Answer& answer,
                                  const sql::ast::Options& options) {
    const Schema& columns = answer.rows.value().columns();
    const adapter::CopyEncoder encoder(options, columns);
    reply::copy_response(channel.out(), reply::Copy::Out, columns.size());
    std::string line = encoder.header();
    if (!line.empty()) reply::copy_data(channel.out(), line);

    const RowSender sender{channel, link, [&](const adapter::RowQueue& rows) {
                               line.clear();
                               encoder.encode(rows, line);
                               reply::copy_data(channel.out(), line);
                           }};
    const std::size_t sent = co_await sender.send(answer);
    reply::bare(channel.out(), reply::Bare::CopyDone);
    co_return fmt::format("COPY {}", sent);
}

}  // namespace tideline::wire
