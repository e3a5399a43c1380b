import json

import numpy as np

from sample_run import SILO_WALLS, FolderTest, write_frame
from scree import load, report
from scree.maps import ProbeMap
from scree.page.chains import Network, draw_network
from scree.page.doubts import doubts_about
from scree.page.map_plots import draw_maps
from scree.page.plots import rate_of
from scree.results import read_series
from scree.run import Files

SERIES = (
    'step,time,bodies,contacts,sweeps,max_penetration,kinetic_energy,"\'=a,b.x"\n'
    "0,0,100,0,0,0,0,\n"
    "50,0.5,100,300,12,1e-05,50,3\n"
)
SETUP = {"step": 0.01, "gravity": [0, 0, -10], "tolerance": 0.05, "max_sweeps": 500, "typical_diameter": 0.1,
         "typical_mass": 1}


class ReportTest(FolderTest):
    def write_run(self, **summary):
        (self.folder / "summary.json").write_text(json.dumps({"status": "finished", **summary}))
        (self.folder / "series.csv").write_text(SERIES)

    def page(self):
        return (self.folder / "report.html").read_text()

    def test_page_holds_picture_plots_and_summary(self):
        self.write_run(state_hash="00c0ffee", phases={"solve": {"min": 1.0, "mean": 1.25, "max": 1.5}})
        write_frame(self.folder / "frames" / "step-1.h5", [0, 0, 1], 0.1, walls=SILO_WALLS)
        self.assertEqual(self.call(report.main, self.folder), (0, ""))
        self.assertEqual(self.page().count('src="data:image/png;base64,'), 3)
        self.assertIn("00c0ffee", self.page())
        self.assertIn("mean 1.25", self.page())

    def test_run_without_frames_gets_the_rest(self):
        self.write_run()
        status, message = self.call(report.main, self.folder)
        self.assertEqual(status, 0)
        self.assertIn("no frames", message)
        self.assertEqual(self.page().count("<img"), 2)
        self.assertIn("finished", self.page())

    def test_each_warning_has_its_own_cause(self):
        def leads(summary, **setup):
            self.write_run(**summary)
            (self.folder / "setup.json").write_text(json.dumps(SETUP | setup))
            return " ".join(doubt.lead for doubt in doubts_about(load(self.folder)))

        self.assertEqual(leads({}), "")
        self.assertEqual(leads({}, max_sweeps=12, tolerance=0), "")
        self.assertEqual(leads({"status": "failed"}), "The run failed.")
        self.assertEqual(leads({"unconverged_steps": 3, "steps": 9}), "3 of 9 steps did not converge.")
        self.assertRegex(leads({"status": None}, max_sweeps=12), "not ended.* least 1 of 50 steps .* t = 0.5")
        self.assertEqual(leads({"max_penetration": 0.003}), "Bodies overlapped by up to 3.0% of a diameter.")
        self.assertEqual(leads({"unconverged_steps": 3, "steps": 9}, max_sweeps=12),
                         "3 of 9 steps did not converge, 1 of them at t = 0.5.")
        self.assertEqual(leads({"unconverged_steps": 1, "steps": 9}, max_sweeps=0),
                         "1 of 9 steps did not converge.")
        # The series tells the step, as the setup is only that of the last stage.
        self.assertEqual(leads({}, gravity=[0, 0, -40], step=1e-6),
                         "The step is too long for a bed to come to rest.")
        self.assertEqual(leads({}, typical_mass=0.01), "The step is long for the speeds reached.")
        for speed, energy_says, expected in [(1, 0.01, ""), (4, 1, "long for the speeds")]:
            write_frame(self.folder / "frames" / "step-1.h5", [0, 0, 1], 0.1, velocity=speed, time=0.5)
            self.assertRegex(leads({}, typical_mass=energy_says, has_machine=True), expected or "^$")

    def test_a_rate_does_not_span_the_restart_of_its_total(self):
        time = np.arange(200) * 0.1
        np.testing.assert_allclose(rate_of(3 * (time % 12), time), 3)
        np.testing.assert_allclose(rate_of(3 * (np.arange(9.0) % 5), np.arange(9.0)), 3)
        there_and_back = rate_of(10 - np.abs(time - 10), time)
        np.testing.assert_allclose(there_and_back[[0, 50, 150, -1]], [1, 1, -1, -1])

    def test_the_histogram_counts_every_force(self):
        force = np.append(np.ones(99), 1000)
        ends = np.random.default_rng(1).random((100, 2, 3))
        spread = draw_network(Network(0, ends, force, [], 0.1)).axes[1]
        self.assertEqual(sum(bar.get_height() for bar in spread.patches), 100)

    def test_a_map_is_the_mean_of_the_samples_that_its_caption_names(self):
        def sample(time):
            columns = {"x": np.zeros((1, 1, 2)), "z": np.arange(2.0).reshape(1, 1, 2)}
            columns["solid_fraction"] = np.full((1, 1, 2), time)
            return lambda: ProbeMap(time, "old" if time < 7 else "new", columns, np.empty((0, 0, 3)))

        figure, caption = draw_maps(Files([self.folder] * 10, [sample(float(time)) for time in range(10)]))
        self.assertEqual(caption, "The mean of 3 samples from t = 7 to 9.")
        np.testing.assert_allclose(figure.axes[0].lines[0].get_ydata(), 8)

    def test_names_stay_text(self):
        self.folder /= "<i>$x^$"
        self.folder.mkdir()
        self.write_run(error='body 3 of "<b>sand</b>" left', command_line=["scree", "<u>.toml"])
        self.call(report.main, self.folder)
        self.assertNotRegex(self.page(), "<[biu]>")
        self.assertIn("&lt;b&gt;sand", self.page())

    def test_missing_or_empty_folder_is_bad_input(self):
        for folder, cause in [(self.folder / "absent", "no such folder"), (self.folder, "holds no results")]:
            status, message = self.call(report.main, folder)
            self.assertEqual(status, 2)
            self.assertIn(f"{folder}: {cause}", message)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_damaged_file_is_named(self):
        (self.folder / "frames").mkdir()
        for name in ["frames/step-1.h5", "series.csv", "summary.json"]:
            with self.subTest(name):
                self.write_run()
                (self.folder / name).write_text("rubbish\n")
                status, message = self.call(report.main, self.folder)
                self.assertEqual(status, 2)
                self.assertIn(name, message)

    def test_series_saved_by_a_spreadsheet_is_read_or_refused_with_the_cause(self):
        (self.folder / "series.csv").write_bytes(b"\xef\xbb\xbfstep,time\r0,0.5\r,\r  \r1,1.5\r")
        np.testing.assert_array_equal(read_series(self.folder)["time"], [0.5, 1.5])
        (self.folder / "series.csv").write_text("step;time\n0;0,5\n")
        self.assertIn("between commas, but is 'step;time'", self.call(report.main, self.folder)[1])

    def test_series_allows_quoted_names_empty_cells_and_an_unfinished_row(self):
        (self.folder / "series.csv").write_text(SERIES + "2,1.0,1")
        series = read_series(self.folder, ["sweeps", "=a,b.x"])
        np.testing.assert_array_equal(series["sweeps"], [0, 12])
        np.testing.assert_array_equal(series["=a,b.x"], [np.nan, 3])
