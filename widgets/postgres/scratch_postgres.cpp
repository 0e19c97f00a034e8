#include "postgres/scratch_postgres.h"
#include "tideline/upstream.h"

namespace tideline::widgets {
namespace {

constexpr const char* kSampleData = R"(
    CREATE TYPE grade AS ENUM ('junior', 'senior', 'principal');
    CREATE TABLE employees (id serial PRIMARY KEY, team text, grade grade);
    INSERT INTO employees (team, grade)
    SELECT 'team ' || n % 3, (enum_range(NULL::grade))[1 + n / 4] FROM generate_series(1, 10) n;
    CREATE VIEW teams AS SELECT team, count(*) AS people, max(grade) AS highest FROM employees GROUP BY team;
    CREATE PUBLICATION staff FOR TABLE employees)";

/// The table settles at about thirty rows.
constexpr const char* kTraffic = R"(
    WITH picked AS (SELECT id FROM employees ORDER BY random() LIMIT 1),
    someone AS (SELECT id, random() * 100 < (SELECT count(*) FROM employees) AS leaves FROM picked),
    gone AS (DELETE FROM employees e USING someone s WHERE e.id = s.id AND leaves),
    moved AS (UPDATE employees e SET team = 'team ' || floor(random() * 4) FROM someone s WHERE e.id = s.id AND NOT leaves)
    INSERT INTO employees (team, grade)
    SELECT 'team ' || floor(random() * 4), (enum_range(NULL::grade))[1 + floor(random() ^ 2 * 3)] WHERE random() < 0.3)";
constexpr std::chrono::milliseconds kTrafficInterval{250};

/// The server, or why there is none.
using SampleServer = std::pair<std::shared_ptr<const lessons::ScratchServer>, std::string>;

SampleServer start_with_sample_data() try {
    auto server = std::make_shared<const lessons::ScratchServer>();
    const std::string error = server->run(kSampleData).error;
    return {error.empty() ? std::move(server) : nullptr, error};
} catch (const std::runtime_error& error) {
    return {nullptr, error.what()};
}

}  // namespace

ScratchPostgres::ScratchPostgres() {
    traffic_.setInterval(kTrafficInterval);
    connect(&traffic_, &QTimer::timeout, this, [this] {
        if (!writing_.busy()) writing_.ask(*writer_, {kTraffic}, [](const Answer&) {});
    });
}

void ScratchPostgres::set_traffic(bool is_on) {
    if (!is_on || !server_) return traffic_.stop();
    if (!writer_) writer_ = api::connect_to_postgres(server_->conninfo());
    traffic_.start();
}

void ScratchPostgres::start() {
    if (server_) emit ready(QString::fromStdString(server_->conninfo()));
    if (server_ || starting_.busy()) return;
    starting_.run(&start_with_sample_data, [this](const SampleServer& outcome) {
        server_ = outcome.first;
        server_ ? start() : emit failed(QString::fromStdString(outcome.second));
    });
}

}  // namespace tideline::widgets
