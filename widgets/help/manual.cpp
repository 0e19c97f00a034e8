#include "help/manual.h"

#include <QDir>
#include <QRegularExpression>
#include <algorithm>

namespace tideline::widgets {
namespace {

constexpr int kFunctionScore = 1000;

int score_of(const QString& heading, const QString& body, const QString& phrase) {
    const QString word = QRegularExpression::escape(phrase);
    const auto count = [](const QString& text, const QString& pattern, bool heeds_case = false) {
        return static_cast<int>(
            text.count(QRegularExpression(pattern, heeds_case ? QRegularExpression::NoPatternOption
                                                              : QRegularExpression::CaseInsensitiveOption)));
    };
    return 1 + kFunctionScore * std::min(count(body, "(\\n\\| |<br>)`" + word + "\\([^`]*→"), 1) +
           200 * int{heading.compare(phrase, Qt::CaseInsensitive) == 0} +
           100 * std::min(count(heading, "\\b" + word + "\\b"), 1) +
           5 * std::min(count(body, "\\b" + QRegularExpression::escape(phrase.toUpper()) + "\\b", true), 10) +
           std::min(count(body, word), 10);
}

}  // namespace

Manual::Manual(const QString& keys) {
    const auto add = [this](const QString& name, const QString& markdown) {
        pages_.push_back({name, markdown.section('\n', 0, 0).mid(2).remove('`'), markdown});
    };
    for (const QFileInfo& entry : QDir(":/docs").entryInfoList({"*.md"})) {
        if (QFile file(entry.filePath()); file.open(QIODevice::ReadOnly))
            add(entry.fileName(), QString::fromUtf8(file.readAll()));
    }
    add(kKeys, keys);
    std::ranges::sort(pages_, {}, [](const Page& page) {
        return page.title.toLower().remove(QRegularExpression("^(the|a) "));
    });
}

const Manual::Page* Manual::find(const QString& name) const {
    const auto found = std::ranges::find(pages_, name, &Page::name);
    return found == pages_.end() ? nullptr : &*found;
}

std::vector<Manual::Hit> Manual::search(const QString& words) const {
    static const QRegularExpression before_heading(R"(\n(?=#{2,3} ))");
    const QString phrase = words.simplified();
    const QStringList wanted = phrase.split(' ', Qt::SkipEmptyParts);
    std::vector<Hit> hits;
    for (const Page& page : pages_) {
        for (const QString& section : page.markdown.split(before_heading)) {
            const auto is_in_section = [&](const QString& word) {
                return section.contains(word, Qt::CaseInsensitive);
            };
            if (wanted.isEmpty() || !std::ranges::all_of(wanted, is_in_section)) continue;
            const QString heading = section.section('\n', 0, 0).section(' ', 1).remove('`');
            const int score = score_of(heading, section, phrase);
            QString text = is_in_section(phrase) ? phrase : wanted.front();
            if (score >= kFunctionScore) text += '(';
            hits.push_back({page.name, heading, text,
                            heading == page.title ? heading : page.title + " › " + heading, score});
        }
    }
    std::ranges::stable_sort(hits, std::greater(), &Hit::score);
    return hits;
}

}  // namespace tideline::widgets
