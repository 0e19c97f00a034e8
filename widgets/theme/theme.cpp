#include "theme/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIcon>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>

#include <map>

#include "theme/glyphs.h"

namespace tideline::widgets {

namespace {

/// Fusion, with the tabs' close button drawn in the theme's colours.
class WindowStyle final : public QProxyStyle {
public:
    WindowStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* result) const override {
        if (hint == SH_UnderlineShortcut || hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
        return QProxyStyle::styleHint(hint, option, widget, result);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        if (element == PE_IndicatorTabClose)
            paint_glyph(*painter, Glyph::Cross, QRectF(option->rect).center() - QPointF(0, 4),
                        option->state & State_Raised ? theme().text : theme().faint);
        else
            QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
};

QFont themed_font(const QStringList& families, QFont::StyleHint fallback, int pixels) {
    QFont font(families);
    font.setStyleHint(fallback);
    font.setPointSizeF(pixels * 0.75);  // Scintilla understands only points.
    font.setHintingPreference(QFont::PreferVerticalHinting);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

QPalette themed_palette(const Theme& colors) {
    QPalette palette(colors.surface, colors.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::HighlightedText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.faint);
    }
    palette.setColor(QPalette::AlternateBase, colors.sunken);
    palette.setColor(QPalette::Base, colors.surface);
    palette.setColor(QPalette::ToolTipBase, colors.surface);
    palette.setColor(QPalette::Highlight, colors.text_selection);
    palette.setColor(QPalette::PlaceholderText, colors.muted);
    return palette;
}

QString themed_style_sheet(const Theme& colors) {
    QFile file(":/theme/style.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    const std::initializer_list<std::pair<QString, QColor>> variables{
        {"@window", colors.window},
        {"@surface", colors.surface},
        {"@sunken", colors.sunken},
        {"@border", colors.border},
        {"@outline", colors.outline},
        {"@text", colors.text},
        {"@muted", colors.muted},
        {"@faint", colors.faint},
        {"@on-accent", colors.on_accent},
        {"@accent", colors.accent.ink},
        {"@good", colors.good.ink},
        {"@caution", colors.caution.ink},
        {"@bad", colors.bad.ink},
        {"@selected", colors.accent.wash},
        {"@pressed", colors.accent.ink.darker(115)}};
    for (const auto& [name, color] : variables) sheet.replace(name, color.name());
    return sheet;
}

Scheme current_scheme = Scheme::Light;

}  // namespace

Tone Theme::tone(Ink ink) const {
    switch (ink) {
        case Ink::Text: break;
        case Ink::Muted: return {muted, sunken};
        case Ink::Faint: return {faint, sunken};
        case Ink::OnAccent: return {on_accent, accent.ink};
        case Ink::Accent: return accent;
        case Ink::Good: return good;
        case Ink::Caution: return caution;
        case Ink::Bad: return bad;
    }
    return {text, surface};
}

QColor Theme::heat(double share) const {
    QColor wash(0xf0, 0x88, 0x2e);
    wash.setAlphaF(static_cast<float>(0.5 * share));
    return wash;
}

QColor Theme::timeline(const QString& name) const {
    if (name.isEmpty()) return faint;
    if (name == "system") return timelines.front();
    static QStringList seen;
    if (!seen.contains(name)) seen << name;
    return timelines.at(1 + seen.indexOf(name) % (timelines.size() - 1));
}

const Theme& theme() {
    static const Theme light{
        .window = 0xf3f5f8,
        .surface = 0xffffff,
        .sunken = 0xf6f8fa,
        .rule = 0xeceef2,
        .border = 0xe0e4eb,
        .outline = 0xd0d5de,
        .text = 0x1c2430,
        .muted = 0x667085,
        .faint = 0x98a2b3,
        .on_accent = 0xffffff,
        .accent = {0x0b6bcb, 0xe6f0fb},
        .good = {0x14804a, 0xdff5e7},
        .caution = {0xa15c07, 0xfdf2d5},
        .bad = {0xc4320a, 0xfdeae4},
        .current_statement = 0xf3f8fe,
        .text_selection = 0xc9dff7,
        .readable = 0xbfe6cf,
        .activity = 0x369464,
        .timelines = {0x0b6bcb, 0x7839cd, 0x0e8a8a, 0xc2308a, 0xb5650d},
        .series = {0x0b6bcb, 0xe0780f, 0x2b9561, 0x7839cd, 0xc2308a, 0x0e8a8a, 0x8a6d1d, 0x667085},
    };
    static const Theme dark{
        .window = 0x11151b,
        .surface = 0x1b2029,
        .sunken = 0x222834,
        .rule = 0x272e3a,
        .border = 0x2d3542,
        .outline = 0x3f4959,
        .text = 0xe4e8ef,
        .muted = 0x9da7b8,
        .faint = 0x6c778a,
        .on_accent = 0x0b1624,
        .accent = {0x62abf5, 0x1d344f},
        .good = {0x5fd394, 0x173527},
        .caution = {0xecb455, 0x3a2f16},
        .bad = {0xff8f70, 0x42231d},
        .current_statement = 0x1f2937,
        .text_selection = 0x2b4a70,
        .readable = 0x22503a,
        .activity = 0x58c48a,
        .timelines = {0x62abf5, 0xb794f6, 0x45c8c8, 0xf07fc0, 0xeea14f},
        .series = {0x62abf5, 0xf5a54a, 0x5fd394, 0xb794f6, 0xf07fc0, 0x45c8c8, 0xd4c05e, 0x9da7b8},
    };
    return current_scheme == Scheme::Dark ? dark : light;
}

QFont ui_font(int pixels, QFont::Weight weight) {
    // Painting asks for these many times a frame, and a new QFont must look its glyphs up again.
    static auto& fonts = *new std::map<std::pair<int, int>, QFont>;
    const auto [entry, is_new] = fonts.try_emplace({pixels, weight});
    if (is_new) {
        entry->second = themed_font({"Inter", "Noto Sans", "DejaVu Sans"}, QFont::SansSerif, pixels);
        entry->second.setWeight(weight);
    }
    return entry->second;
}

QFont code_font(int pixels) {
    // Scintilla reads only a font's first family, so the choice is made here.
    static const QString family = QFontDatabase::hasFamily("JetBrains Mono") ? "JetBrains Mono" : "monospace";
    QFont font = themed_font({family}, QFont::Monospace, pixels);
    // Ligatures would disguise data such as "->".
    font.setStyleStrategy(QFont::StyleStrategy(font.styleStrategy() | QFont::PreferNoShaping));
    return font;
}

Scheme scheme() {
    return current_scheme;
}

void apply_theme(Scheme scheme) {
    current_scheme = scheme;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle(new WindowStyle);
        QApplication::setFont(ui_font());
        QApplication::setWindowIcon(QIcon(":/icons/tideline.svg"));
    }
    QApplication::setPalette(themed_palette(theme()));
    qApp->setStyleSheet(themed_style_sheet(theme()));
    emit ThemeWatch::instance().changed();
}

ThemeWatch& ThemeWatch::instance() {
    static ThemeWatch watch;
    return watch;
}

}  // namespace tideline::widgets
