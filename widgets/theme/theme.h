// Every colour and font of the window. No other file names one.
#pragma once

#include <QColor>
#include <QFont>

#include <QObject>

#include <array>

namespace tideline::widgets {

/// A colour that means something, with a paler one to lay it on.
struct Tone {
    QColor ink;
    QColor wash;
};

/// Names a colour, for what must follow a change of theme.
enum class Ink : std::uint8_t { Text, Muted, Faint, OnAccent, Accent, Good, Caution, Bad };

struct Theme {
    QColor window;   ///< Behind the panels.
    QColor surface;  ///< The panels.
    QColor sunken;   ///< Fields and table headers.
    QColor rule;     ///< Between rows.
    QColor border;
    QColor outline;  ///< Around controls.

    QColor text;
    QColor muted;
    QColor faint;
    QColor on_accent;

    Tone accent;
    Tone good;
    Tone caution;
    Tone bad;

    QColor current_statement;
    QColor text_selection;
    QColor readable;  ///< A lane between its frontiers.
    QColor activity;
    std::array<QColor, 5> timelines;
    std::array<QColor, 8> series;  ///< A chart's.

    Tone tone(Ink ink) const;
    /// A wash for what has that share of some cost, from 0 to 1.
    QColor heat(double share) const;
    /// The same for a name all through a run. The system timeline has the first colour to itself.
    QColor timeline(const QString& name) const;
};

const Theme& theme();

QFont ui_font(int pixels = 14, QFont::Weight weight = QFont::Normal);
QFont code_font(int pixels = 14);

enum class Scheme : std::uint8_t { Light, Dark };

Scheme scheme();
/// Gives the application the scheme's palette, font and style sheet. It may be called again at any time.
void apply_theme(Scheme scheme);

class ThemeWatch : public QObject {
    Q_OBJECT

public:
    static ThemeWatch& instance();

signals:
    /// For the few widgets that keep colours, and do not ask `theme()` when they paint.
    void changed();
};

}  // namespace tideline::widgets
