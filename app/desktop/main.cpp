#include <QApplication>
#include <QFileInfo>
#include <QLoggingCategory>
#include <QMessageBox>
#include <QProcess>
#include <QProgressDialog>
#include <QTemporaryDir>
#include <QTimer>

#include <future>
#include <iostream>

#include "editor/editor_tabs.h"
#include "options.h"
#include "parts/labels.h"
#include "screenshot.h"
#include "theme/wording.h"

namespace tideline::desktop {

namespace {

bool has_display() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

/// Says on standard error what cannot be opened, as the window's log does.
bool open_files(widgets::EditorTabs& editors, const std::vector<std::string>& files) {
    const QObject while_opening;
    QObject::connect(&editors, &widgets::EditorTabs::file_failed, &while_opening, [](const QString& message) {
        std::cerr << "tideline: " << message.toStdString() << '\n';
    });
    return std::ranges::all_of(
        files, [&](const std::string& file) { return editors.open(QString::fromStdString(file)); });
}

/// A large workspace takes a while to read. Since a crash does it no harm, the way
/// to cancel is simply to exit.
std::unique_ptr<api::Engine> open_with_progress(const std::string& path) {
    using namespace std::chrono_literals;
    auto opening = std::async(std::launch::async, api::Engine::open, path, api::Consent::Ask);
    if (opening.wait_for(400ms) == std::future_status::ready) return opening.get();

    QProgressDialog progress({}, QObject::tr("Cancel"), 0, 0);
    progress.setLabel(widgets::make_label(
        widgets::ui_font(), widgets::Ink::Text,
        QObject::tr("Opening %1…").arg(QFileInfo(QString::fromStdString(path)).fileName())));
    QTimer look;
    QObject::connect(&look, &QTimer::timeout, &progress, [&] {
        if (opening.wait_for(0ms) == std::future_status::ready) progress.accept();
    });
    look.start(30ms);
    if (progress.exec() != QDialog::Accepted) std::_Exit(1);
    return opening.get();
}

/// Someone who opened it from a file manager has no terminal to read the error in.
std::unique_ptr<api::Engine> start_engine(const Options& options) {
    try {
        return options.workspace.empty() ? api::Engine::start() : open_with_progress(options.workspace);
    } catch (const api::OpenError& error) {
        if (!options.screenshot.empty()) throw;
        QMessageBox box(
            QMessageBox::Critical, "Tideline",
            QString::fromUtf8(error.what()) + "\n\n" + widgets::failure_explanation(error.failure));
        box.setTextFormat(Qt::PlainText);
        box.exec();
        throw;
    }
}

/// Until it closes. It may ask for the `next`, on a fresh engine.
int show_workbench(const Options& options, const QString& settings, std::optional<Options>& next) {
    const auto engine = start_engine(options);
    widgets::Workbench workbench(*engine, settings);
    QObject::connect(&workbench.workspaces(), &widgets::WorkspaceCommands::requested,
                     [](const QString& path) {
                         QProcess::startDetached(QApplication::applicationFilePath(),
                                                 {QFileInfo(path).absoluteFilePath()});
                     });
    workbench.panels().editors->set_workspace(QString::fromStdString(options.workspace));
    if (!open_files(*workbench.panels().editors, options.files)) return 1;
    if (!options.demo.empty()) workbench.lessons().start(options.demo, options.runs_first_step);
    QObject::connect(&workbench.lessons(), &widgets::LessonCommands::fresh_start_wanted,
                     [&](const QString& name, bool in_place) {
                         if (in_place) {
                             next = Options{.demo = name.toStdString(), .runs_first_step = false};
                             QCoreApplication::exit(0);
                         } else {
                             QProcess::startDetached(QApplication::applicationFilePath(), {"--demo", name});
                         }
                     });
    if (!options.screenshot.empty())
        screenshot_and_exit(workbench, QString::fromStdString(options.screenshot),
                            !options.demo.empty() && lessons::load_lesson(options.demo).is_built_in);
    if (QApplication::platformName() == "offscreen") {
        // Its screen is small, and nothing needs to fit on it.
        workbench.window().resize(1600, 1000);
    }
    workbench.window().show();
    return QApplication::exec();
}

int run_window(const Options& options, char** argv) {
    const bool for_screenshot = !options.screenshot.empty();
    if (!has_display()) {
        if (!for_screenshot) {
            std::cerr << "tideline: there is no display. tideline-cli runs SQL in a terminal.\n";
            return 1;
        }
        qputenv("QT_QPA_PLATFORM", "offscreen");
        // That platform warns about each thing that it lacks.
        QLoggingCategory::setFilterRules("default.warning=false");
    }

    int argc = 1;
    QApplication application(argc, argv);
    QApplication::setApplicationName("Tideline");
    // A screenshot is of a first run, and leaves nothing behind.
    std::optional<QTemporaryDir> no_settings;
    const QString settings =
        for_screenshot ? no_settings.emplace().path() : widgets::Preferences::usual_folder();
    widgets::apply_theme(widgets::Preferences(settings).scheme());

    int status = 0;
    for (std::optional<Options> next = options; next;)
        status = show_workbench(*std::exchange(next, {}), settings, next);
    return status;
}

}  // namespace

}  // namespace tideline::desktop

int main(int argc, char** argv) {
    using namespace tideline::desktop;
    try {
        const auto parsed = parse_options(argc, argv);
        if (const auto* options = std::get_if<Options>(&parsed)) return run_window(*options, argv);
        return std::get<int>(parsed);
    } catch (const std::exception& error) {
        std::cerr << "tideline: " << error.what() << '\n';
        return 1;
    }
}
