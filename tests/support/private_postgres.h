// A connection to an empty database in a scratch PostgreSQL, whose text sorts by bytes as Tideline's does.
#pragma once

#include <libpq-fe.h>

#include <memory>
#include <stdexcept>
#include <vector>

#include "lessons/scratch_server.h"

namespace tideline::testing {

class PrivatePostgres {
public:
    using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

    PrivatePostgres() {
        const std::string error = server_.run("CREATE DATABASE test TEMPLATE template0 LC_COLLATE 'C'").error;
        if (!error.empty()) throw std::runtime_error(error);
        const std::string conninfo =
            server_.conninfo() + " dbname=test options='-c jit=off -c statement_timeout=20s'";
        connection_.reset(PQconnectdb(conninfo.c_str()));
        PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    }

    Result run(const std::string& sql) { return {PQexec(connection_.get(), sql.c_str()), PQclear}; }
    /// The same, but it throws if that fails.
    Result must(const std::string& sql) {
        Result result = run(sql);
        if (const std::string error = PQresultErrorMessage(result.get()); !error.empty())
            throw std::runtime_error("PostgreSQL: " + error);
        return result;
    }

    static std::vector<std::vector<std::string>> cells_of(const Result& result, const char* null = "NULL") {
        std::vector<std::vector<std::string>> rows(PQntuples(result.get()));
        for (int row = 0; row < std::ssize(rows); ++row) {
            for (int i = 0; i < PQnfields(result.get()); ++i)
                rows[row].emplace_back(
                    PQgetisnull(result.get(), row, i) != 0 ? null : PQgetvalue(result.get(), row, i));
        }
        return rows;
    }

private:
    lessons::ScratchServer server_;
    std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
};

}  // namespace tideline::testing
