#include "engine/simulation/simulation.h"

#include <QTemporaryDir>

#include "support/seeds.h"
#include "support/suites.h"

namespace tideline::testing {

class SimulationTest : public QObject {
    Q_OBJECT

private slots:
    void every_history_is_correct() {
        simulation::Tally tally;
        const auto all_seeds = seeds(200);
        for (const unsigned seed : all_seeds) {
            simulation::Simulation simulation(seed, sinks_folder(), tally);
            try {
                simulation.run();
            } catch (const std::exception& violation) {
                if (all_seeds.size() == 1) fmt::print("{}\n", fmt::join(simulation.log(), "\n"));
                QFAIL(fmt::format("seed {}: {}", seed, violation.what()).c_str());
            }
        }
        for (const auto& [what, count] : tally) qInfo("%s: %zu", what.c_str(), count);
        for (const char* expected :
             {"commits", "reads", "changes sent", "definitions", "transactions of definitions",
              "added columns checked", "crashes", "late events", "closed windows",
              "frontiers compared across a crash", "error 40001", "error 53100", "error 58030"})
            QVERIFY2(all_seeds.size() < 100 || tally[expected] > 0, expected);
    }

    void a_seed_repeats_exactly() {
        const auto log_of_run = [this] {
            simulation::Tally tally;
            simulation::Simulation simulation(7, sinks_folder(), tally);
            simulation.run();
            return simulation.log();
        };
        QVERIFY(log_of_run() == log_of_run());
    }

private:
    std::string sinks_folder() const { return folder_.filePath("sinks").toStdString(); }

    QTemporaryDir folder_;
};

TIDELINE_SUITE(SimulationTest);

}  // namespace tideline::testing

#include "simulation_test.moc"
