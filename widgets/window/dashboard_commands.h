#pragma once

#include "window/main_window.h"

namespace tideline::widgets {

class ResultPage;

/// Makes tiles of results, and results of the marks in tiles.
class DashboardCommands : public QObject {
public:
    explicit DashboardCommands(MainWindow& window);

private:
    void add_tile_for(const ResultPage& page) const;

    MainWindow& window_;
};

}  // namespace tideline::widgets
