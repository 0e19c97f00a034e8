#include "tideline/export.h"

#include <future>

#include "api/engine.h"
#include "core/values/list.h"
#include "core/values/text_form.h"
#include "export/export.h"

namespace tideline::api {
namespace {

void add_exported(const Rows& rows, Export& gathered) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto cell = [&](std::size_t column) { return rows.text(row, column).value_or(""); };
        if (rows.text(row, 0)) {
            gathered.files.push_back({cell(0), cell(1)});
        } else {
            gathered.problems.push_back({cell(2), cell(3), cell(4), cell(5) == "t"});
        }
    }
}

}  // namespace

std::vector<std::string> export_dialects() {
    return exporting::dialect_names();
}

void export_objects(Session& session, const std::string& dialect, const std::vector<std::string>& objects,
                    std::function<void(std::variant<Export, Failure>)> done) {
    ListBuilder names;
    for (const std::string& name : objects) names.push(name);
    const std::string array = format_value(Type::array_of(TypeId::Text), Datum::of(names.finish()));
    session.execute("CALL tideline.export(" + quote_literal(dialect) + ", " + quote_literal(array) + ")",
                    [gathered = std::make_shared<Export>(), done = std::move(done)](const Event& event) {
                        if (const auto* result = std::get_if<ResultRows>(&event))
                            add_exported(*result->rows, *gathered);
                        if (const auto* failure = std::get_if<Failure>(&event)) done(*failure);
                        if (std::holds_alternative<Done>(event)) done(std::move(*gathered));
                    });
}

std::variant<Export, Failure> export_workspace(const std::string& path, const std::string& dialect,
                                               const std::vector<std::string>& objects) try {
    std::promise<std::variant<Export, Failure>> outcome;
    const auto engine = open_workspace({.path = path, .consent = Consent::Offline, .is_dormant = true});
    const auto session = engine->connect();
    export_objects(*session, dialect, objects, [&](auto result) { outcome.set_value(std::move(result)); });
    return outcome.get_future().get();
} catch (const OpenError& error) {
    return error.failure;
}

}  // namespace tideline::api
