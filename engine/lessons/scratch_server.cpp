#include "lessons/scratch_server.h"

#include <libpq-fe.h>

#include <memory>

#include "tideline/tideline.h"

namespace tideline::lessons {

Answer ScratchServer::run(const std::string& script) const {
    const std::string settings =
        conninfo() + " options='-c statement_timeout=30s -c client_min_messages=error'";
    const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(PQconnectdb(settings.c_str()), PQfinish);
    Answer answer{PQerrorMessage(connection.get())};
    for (const auto [offset, length] : api::split_statements(script)) {
        if (!answer.error.empty()) break;
        const std::unique_ptr<PGresult, decltype(&PQclear)> result(
            PQexec(connection.get(), script.substr(offset, length).c_str()), PQclear);
        answer = {PQerrorMessage(connection.get())};
        answer.rows.resize(PQntuples(result.get()));
        for (int column = 0; column < PQnfields(result.get()); ++column) {
            answer.columns.emplace_back(PQfname(result.get(), column));
            for (int row = 0; row < PQntuples(result.get()); ++row)
                answer.rows[row].emplace_back(PQgetvalue(result.get(), row, column));
        }
    }
    return answer;
}

}  // namespace tideline::lessons
