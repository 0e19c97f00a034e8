// Keeps a total up to date, and prints each change to it.

#include <tideline/tideline.h>

#include <future>
#include <iostream>

namespace {

using namespace tideline::api;

/// Runs a statement to its end, and throws if it fails. `on_changes` is called on the engine's thread.
void run(Session& session, const std::string& sql,
         const std::function<void(const Changes&)>& on_changes = {}) {
    const auto ended = std::make_shared<std::promise<Event>>();
    session.execute(sql, [=](const Event& event) {
        if (const auto* changes = std::get_if<Changes>(&event)) on_changes(*changes);
        if (std::holds_alternative<Done>(event) || std::holds_alternative<Failure>(event))
            ended->set_value(event);
    });
    const Event last = ended->get_future().get();
    if (const auto* failure = std::get_if<Failure>(&last)) throw std::runtime_error(failure->message);
}

/// Retractions first, since the changes of one time come in no order.
void print(const Changes& changes) {
    for (const bool added : {false, true})
        for (const RowsPtr& rows : changes.rows)
            for (std::size_t row = 0; row < rows->size(); ++row)
                if ((rows->diff(row) > 0) == added)
                    std::cout << "at " << changes.time << (added ? ": + " : ": - ")
                              << rows->text(row, 0).value_or("NULL") << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const auto engine = argc > 1 ? Engine::open(argv[1]) : Engine::start();
        const auto session = engine->connect();

        // A manual source's times are ours to choose, so each run prints the same.
        run(*session, "CREATE SOURCE sales (amount int) FROM MANUAL");
        run(*session, "CREATE MATERIALIZED VIEW total AS SELECT sum(amount) FROM sales");
        run(*session, R"(CALL tideline.emit('sales', '{"amount": 30}', 1, 1))");
        run(*session, R"(CALL tideline.emit('sales', '{"amount": 12}', 2, 1))");
        run(*session, "CALL tideline.advance('sales', 3)");

        run(*session, "SUBSCRIBE total AS OF 1 UP TO 3", print);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
