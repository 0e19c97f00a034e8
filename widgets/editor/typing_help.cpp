#include "editor/typing_help.h"

#include "bridge/sql_text.h"
#include "editor/completion_list.h"
#include "editor/script_text.h"
#include "editor/sql_editor.h"
#include "editor/statement_marks.h"

namespace tideline::widgets {
namespace {

/// Longer ones are data, and would keep the engine from other work at each pause.
constexpr std::size_t kLongestAssisted = 100'000;

/// That of a relation, a schema, a type or a function.
bool misses_a_name(const api::Failure& failure) {
    return QStringList{"42P01", "3F000", "42704", "42883"}.contains(QString::fromStdString(failure.sqlstate));
}

bool mentions(const QString& message, const QString& name) {
    return message.contains(name + '"') || message.contains(name + '(');
}

/// The check has a session of its own, which has neither the user's search path nor their temporary tables.
bool may_be_in_another_schema(const api::Overview& overview, const api::Failure& failure) {
    const QString message = QString::fromStdString(failure.message);
    const auto is_missed = [&](const auto& named) {
        const QString name = QString::fromStdString(named.name);
        return named.schema != "public" &&
               (message.contains('"' + name + '"') || message.contains(' ' + name + '(') ||
                message.contains("pg_temp." + name + '"'));
    };
    return misses_a_name(failure) && (std::ranges::any_of(overview.objects, is_missed) ||
                                      std::ranges::any_of(overview.declarations, is_missed));
}

/// Whether an earlier statement that has not been run may well make what the failure misses.
bool may_be_made_earlier(SqlEditor& editor, api::TextSpan statement, const api::Failure& failure) {
    if (!misses_a_name(failure)) return false;
    const QString message = QString::fromStdString(failure.message);
    for (const api::TextSpan earlier : editor.statements()) {
        if (earlier.offset >= statement.offset) break;
        if (editor.marks().state_at(editor.line_at(earlier.offset)) == Statement::State::Done) continue;
        const std::vector<Word> words = opening_words(editor.bytes(), earlier);
        const auto name = defined_name(words);
        const auto makes_relations = [](const Word& word) {
            return word.text == "generator" || word.text == "sqlite" || word.text == "postgres";
        };
        if (name && (mentions(message, words[*name].text) || std::ranges::any_of(words, makes_relations)))
            return true;
    }
    return false;
}

}  // namespace

TypingHelp::TypingHelp(PanelContext& context) : context_(context) {
    pause_.setSingleShot(true);
    pause_.setInterval(std::chrono::milliseconds(600));
    connect(&pause_, &QTimer::timeout, this, &TypingHelp::check);
    listing_functions_.ask(
        context.engine, {"SELECT name, signature, summary FROM tideline.functions ORDER BY name, signature"},
        [this](const Answer& answer) {
            for (const QStringList& row : answer.texts()) {
                FunctionHelp& help = help_[row[0]];
                if (help.signatures.isEmpty()) functions_.push_back({row[0], row[1]});
                help.signatures << row[1];
                help.summary = row[2];
            }
        });
}

void TypingHelp::complete_in(SqlEditor& editor) {
    connect(&editor, &SqlEditor::hint_wanted, this, [this, &editor] { offer_hint(editor); });
    connect(&editor, &SqlEditor::completion_wanted, this,
            [this, &editor](bool was_asked_for) { offer_completions(editor, was_asked_for); });
}

void TypingHelp::assist(SqlEditor& editor) {
    complete_in(editor);
    connect(&editor, &SqlEditor::textChanged, this, [this, &editor] {
        checking_.cancel();
        edited_ = &editor;
        pause_.start();
    });
    connect(&editor, &SqlEditor::run_prepared, this, [this] {
        checking_.cancel();
        pause_.stop();
    });
}

void TypingHelp::offer_completions(SqlEditor& editor, bool was_asked_for) {
    const std::size_t caret = editor.caret();
    const std::string_view script = editor.bytes();
    api::TextSpan span = editor.statement_at_caret().value_or(api::TextSpan{caret, 0});
    const std::size_t end = span.offset + span.length;
    if (caret < span.offset ||
        (caret > end && script.substr(end, caret - end).find(';') != std::string_view::npos))
        span = {caret, 0};
    span.length = std::max(span.length, caret - span.offset);
    if (span.length > kLongestAssisted) return;

    Completions completions = complete(script.substr(span.offset, span.length), caret - span.offset,
                                       context_.overview(), functions_);
    completions.start += span.offset;
    const QString typed = QString::fromUtf8(script.substr(completions.start, caret - completions.start));
    const bool follows_a_dot = completions.start > 0 && script[completions.start - 1] == '.';
    const auto is_typed = [&](const Completion& choice) {
        return choice.text.compare(typed, Qt::CaseInsensitive) == 0;
    };
    if (!was_asked_for &&
        ((typed.size() < 2 && !follows_a_dot) || std::ranges::any_of(completions.choices, is_typed)))
        completions.choices.clear();
    editor.completions().offer(completions, was_asked_for);
}

void TypingHelp::offer_hint(SqlEditor& editor) const {
    const std::size_t caret = editor.caret();
    const std::size_t start =
        std::min(editor.statement_at_caret().value_or(api::TextSpan{caret, 0}).offset, caret);
    const auto call = caret - start <= kLongestAssisted
                          ? open_call(editor.bytes().substr(start, caret - start), help_)
                          : std::nullopt;
    editor.show_hint(call ? describe_call(help_[call->function], call->argument) : QString());
}

void TypingHelp::check() {
    const auto span = edited_ && !edited_->is_lesson() ? edited_->statement_at_caret() : std::nullopt;
    if (!span || span->length > kLongestAssisted || upstream_named_in(edited_->bytes())) return;
    if (edited_->completions().isVisible()) return pause_.start();
    checking_.check(
        context_.engine, std::string(edited_->bytes().substr(span->offset, span->length)),
        [this, span = *span](const Answer& answer) {
            if (edited_ && answer.failure && !may_be_made_earlier(*edited_, span, *answer.failure) &&
                !may_be_in_another_schema(context_.overview(), *answer.failure)) {
                const std::string_view script = edited_->bytes();
                const std::size_t next = script.find_first_not_of(" \t\r\n", span.offset + span.length);
                const bool is_closed = next != std::string_view::npos && script[next] == ';';
                const std::string& message = answer.failure->message;
                const bool is_unfinished =
                    !is_closed && (message.ends_with("end of input") || message.starts_with("unterminated"));
                if (!is_unfinished) edited_->marks().show_mistake(span, *answer.failure);
            }
            emit checked();
        });
}

}  // namespace tideline::widgets
