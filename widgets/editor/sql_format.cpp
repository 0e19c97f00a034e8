#include "editor/sql_format.h"

#include <QSet>

#include "editor/script_text.h"
#include "editor/sql_lexer.h"

namespace tideline::widgets {
namespace {

constexpr std::size_t kFormattedWidth = 80;

bool is_any_of(const QString& word, std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* each) { return word == QLatin1String(each); });
}

class Formatter {
public:
    Formatter(std::string_view statement, std::string_view line_end)
        : statement_(statement), line_end_(line_end), words_(words_of(statement)) {}

    std::string format() && {
        for (at_ = 0; at_ < words_.size(); ++at_) {
            keep_comments();
            write_word();
        }
        return std::move(text_);
    }

private:
    /// What is inside a pair of parentheses, or the statement itself.
    struct Level {
        bool is_query = true;
        bool is_list = false;  ///< Its items get a line each.
        std::size_t indent = 0;
        bool breaks_conditions = false;
        bool is_in_between = false;
    };

    /// A bare word or a symbol. Empty for a quoted name, and past either end.
    QString word(std::ptrdiff_t offset = 0) const {
        const std::size_t at = at_ + offset;
        return at < words_.size() && statement_[words_[at].span.offset] != '"' ? words_[at].text : QString();
    }
    std::string_view gap() const {
        return at_ == 0 ? ""
                        : statement_.substr(words_[at_ - 1].end(),
                                            words_[at_].span.offset - words_[at_ - 1].end());
    }
    std::size_t line_length() const { return text_.size() - (text_.rfind('\n') + 1); }
    bool is_at_line_start() const { return text_.empty() || text_.back() == ' ' || text_.back() == '\n'; }

    void break_line(std::size_t indent) {
        text_.erase(text_.find_last_not_of(" \r\n") + 1);
        if (!text_.empty()) text_.append(line_end_).append(indent, ' ');
    }

    void keep_comments() {
        const std::string_view between = gap();
        const std::size_t start = between.find_first_not_of(" \t\r\n");
        if (start == std::string_view::npos) return;
        const std::size_t indent = is_at_line_start() ? line_length() : levels_.back().indent + 2;
        if (between.substr(0, start).find('\n') != std::string_view::npos)
            break_line(indent);
        else
            text_.erase(text_.find_last_not_of(" \r\n") + 1) += ' ';
        text_ += between.substr(start, between.find_last_not_of(" \t\r\n") + 1 - start);
        break_line(indent);
    }

    /// How long the words from here would be on one line, up to the end of this item or its parentheses.
    std::size_t length_ahead(bool stops_at_comma) const {
        std::size_t length = 0;
        int depth = 0;
        for (std::ptrdiff_t offset = 1; at_ + offset < words_.size() && length <= kFormattedWidth; ++offset) {
            const QString next = word(offset);
            depth += int{next == "("} - int{next == ")"};
            if (depth < 0 || (depth == 0 && stops_at_comma &&
                              is_any_of(next, {",", "from", "where", "having", "order", "limit"})))
                break;
            length += words_[at_ + offset].span.length + std::size_t{words_[at_ + offset].is_bare_name};
        }
        return length;
    }

    bool starts_clause() const {
        if (!levels_.back().is_query || word(-1) == ".") return false;
        const auto is_join_word = [](const QString& each) {
            return is_any_of(each, {"left", "right", "full", "inner", "cross", "natural", "asof", "outer"});
        };
        if (word() == "join" || is_join_word(word()))
            return !is_join_word(word(-1)) &&
                   (word() == "join" || word(1) == "join" || is_join_word(word(1)));
        if (word() == "from") return !is_any_of(word(-1), {"distinct", "delete"});
        if (is_any_of(word(), {"group", "order"})) return word(1) == "by";
        if (word() == "with") return word(-1) == "as" || (word(1) == "(" && word(-1) != "(");
        if (word() == "set") return words_.front().text == "update";
        return is_any_of(word(), {"select", "where", "having", "limit", "union", "intersect", "except",
                                  "returning", "emit"}) ||
               (is_any_of(word(), {"values", "format", "envelope"}) && word(-1) != "default" &&
                words_.front().text != "select" && !is_any_of(word(1), {",", "from"}));
    }

    bool wants_space() const {
        if (is_at_line_start() || is_any_of(word(), {",", ")", ".", "::", "]"}) ||
            is_any_of(word(-1), {"(", ".", "::", "["}))
            return false;
        // Whether these are a call, a subscript or a sign is what the writer's own spaces say.
        if (is_any_of(word(), {"(", "[", ":"}) || word(-1) == ":") return !gap().empty();
        const bool follows_operand =
            at_ >= 2 && (words_[at_ - 2].span.length > 2 || words_[at_ - 2].is_bare_name || word(-2) == ")" ||
                         word(-2).isEmpty() || word(-2).front().isDigit());
        return !is_any_of(word(-1), {"-", "+"}) || (follows_operand && !is_keyword(word(-2))) ||
               !gap().empty();
    }

    static bool is_keyword(const QString& text) {
        // Types, and words that are as often the names of columns, stay as they were written.
        static const QSet<QString> keywords = [] {
            QSet<QString> all(sql_keywords().begin(), sql_keywords().end());
            return all.subtract({"bigint",  "boolean",   "bytea",       "char",      "date",    "decimal",
                                 "double",  "float",     "float8",      "int",       "int4",    "int8",
                                 "integer", "jsonb",     "numeric",     "precision", "real",    "smallint",
                                 "text",    "timestamp", "timestamptz", "uuid",      "varchar", "json",
                                 "comment", "session",   "history",     "progress",  "auction", "domain",
                                 "first",   "last"});
        }();
        return keywords.contains(text);
    }

    void write_word() {
        Level& level = levels_.back();
        if (word() == ")" && levels_.size() > 1) {
            if (level.is_query || level.is_list) break_line(level.indent - 2);
            levels_.pop_back();
        } else if (starts_clause()) {
            break_line(level.indent);
            level.breaks_conditions = is_any_of(word(), {"where", "having"});
        } else if (level.breaks_conditions && is_any_of(word(), {"and", "or"}) &&
                   !std::exchange(level.is_in_between, false)) {
            break_line(level.indent + 2);
        } else if (word() == "between") {
            level.is_in_between = true;
        }
        // Literals that follow one another are joined only across a line's end.
        if (word().startsWith('\'') && word(-1).endsWith('\'') && gap().find('\n') != std::string_view::npos)
            break_line(levels_.back().indent + 2);

        if (wants_space()) text_ += ' ';
        const bool is_raised =
            words_[at_].is_bare_name && is_keyword(word()) && word(-1) != "." && word(1) != ".";
        text_ += is_raised ? word().toUpper().toStdString()
                           : std::string(statement_.substr(words_[at_].span.offset, words_[at_].span.length));

        if (word() == "(")
            open_level();
        else if (word() == "," && levels_.back().is_list)
            break_line(levels_.back().indent);
        else if (word() == "," && levels_.back().is_query &&
                 line_length() + length_ahead(true) > kFormattedWidth)
            break_line(levels_.back().indent + 2);
    }

    void open_level() {
        constexpr std::size_t kDeepestIndent = 60;
        const bool is_query = is_any_of(word(1), {"select", "with"});
        const bool is_list = !is_query && levels_.size() == 1 && words_.front().text == "create" &&
                             !gap().empty() && line_length() + length_ahead(false) > kFormattedWidth;
        const std::size_t line_start = text_.rfind('\n') + 1;
        const std::size_t indent =
            std::min(text_.find_first_not_of(' ', line_start) - line_start, kDeepestIndent) + 2;
        levels_.push_back({is_query, is_list, indent});
        if (is_query || is_list) break_line(indent);
    }

    std::string_view statement_, line_end_;
    std::vector<Word> words_;
    std::size_t at_ = 0;
    std::vector<Level> levels_{Level()};
    std::string text_;
};

}  // namespace

std::string format_statement(std::string_view statement, std::string_view line_end) {
    const std::vector<Word> words = words_of(statement);
    // The rows that follow a COPY, and psql's own commands, go by their lines.
    if (words.empty() || words.front().text == "copy" || statement.starts_with('\\'))
        return std::string(statement);
    std::string formatted = Formatter(statement, line_end).format();
    return std::ranges::equal(words, words_of(formatted), {}, &Word::text, &Word::text)
               ? formatted
               : std::string(statement);
}

}  // namespace tideline::widgets
