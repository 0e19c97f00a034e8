#include "inside/digest.h"

#include <QCoreApplication>

#include "theme/wording.h"

namespace tideline::widgets {
namespace {

struct Digesting {
    Q_DECLARE_TR_FUNCTIONS(Digesting)
};

/// How many rows have each combination of values in the last few columns, the commonest first.
std::vector<std::pair<QStringList, std::int64_t>> count_endings(const Lines& lines, std::size_t columns,
                                                                std::size_t width) {
    std::map<QStringList, std::int64_t> counts;
    for (std::size_t position = 0; position < lines.size(); ++position) {
        const Line& line = lines[position];
        QStringList ending;
        for (std::size_t column = columns - width; column < columns; ++column)
            ending << QString::fromStdString(line.row.text(column).value_or(""));
        if (line.copies > 0) counts[ending] += line.copies;
    }
    std::vector<std::pair<QStringList, std::int64_t>> ranked(counts.begin(), counts.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
    return ranked;
}

QString describe_stops(const Lines& lines, std::size_t columns, const QString& pattern) {
    QStringList sentences;
    for (const auto& [place, count] : count_endings(lines, columns, 2))
        sentences << pattern.arg(format_count(count), name_clause(place[0], place[1]));
    return sentences.join(' ');
}

QString describe_causes(const Lines& lines, std::size_t columns) {
    const std::map<QString, QString> patterns{
        {"match", Digesting::tr("A match is not behind the row, but decides whether it passes %1.")},
        {"rival", Digesting::tr("A rival is not behind the row, but competes with it for a place under %1.")},
        {"time", Digesting::tr("Time passed the condition %1 for a row that did not change itself.")}};
    QStringList sentences;
    for (const auto& [cause, count] : count_endings(lines, columns, 3)) {
        if (patterns.contains(cause[0]))
            sentences << patterns.at(cause[0]).arg(name_clause(cause[1], cause[2]));
    }
    return sentences.join(' ');
}

QString brief_tally(const Tally& net) {
    if (net.removed == 0) return '+' + format_count(net.added);
    return net.added == 0 ? "−" + format_count(net.removed) : format_tally(net.added, net.removed);
}

QString tally_of_changes(const Lines& changes) {
    std::int64_t added = 0;
    for (std::size_t position = 0; position < changes.size(); ++position)
        added += std::max<std::int64_t>(changes[position].copies, 0);
    return format_tally(added, added - changes.copies());
}

}  // namespace

Digest digest_of(const Sheet& sheet, SheetPart part, std::size_t columns, Question::Reading reading,
                 bool is_past) {
    using enum Question::Reading;
    const Lines& lines = sheet.lines(part);
    if (part == SheetPart::Changes) return {lines.size() == 0, tally_of_changes(lines)};

    Digest digest{lines.size() == 0, format_count(lines.copies())};
    if (reading == Stops) digest.note = describe_stops(lines, columns, Digesting::tr("%1 stopped at %2."));
    if (reading == Faults) digest.note = describe_stops(lines, columns, Digesting::tr("%1 failed at %2."));
    if (reading == Causes) digest.note = describe_causes(lines, columns);
    if (reading == State) digest.count.clear();
    const Tally& net = sheet.net_change();
    if (!is_past || (net.added == 0 && net.removed == 0)) return digest;

    // Where all are new, as behind a row that has just come, the count says it all.
    if (reading != State && (net.removed > 0 || net.added < lines.copies()))
        digest.count += " (" + brief_tally(net) + ')';
    for (std::size_t position = 0; position < lines.size() && !digest.first_change; ++position) {
        if (sheet.change_of(lines[position], part) != RowChange::None) digest.first_change = position;
    }
    return digest;
}

QString name_clause(const QString& view, const QString& clause) {
    const QString text =
        clause.isEmpty() ? Digesting::tr("an operator") : shortened(clause.simplified(), 120);
    return view.isEmpty() ? text : Digesting::tr("%1, in %2").arg(text, view);
}

}  // namespace tideline::widgets
