import json

import numpy as np

from sample_run import SILO_WALLS, FolderTest, write_frame
from scree import report
from scree.results import read_series

SERIES = (
    'step,time,sweeps,max_penetration,kinetic_energy,potential_energy,"a,b.x"\n'
    "0,0,0,0,0,9,\n"
    "1,0.5,12,1e-05,2,7,3\n"
)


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
        self.assertEqual(self.page().count('src="data:image/png;base64,'), 2)
        self.assertIn("00c0ffee", self.page())
        self.assertIn("mean 1.25", self.page())

    def test_run_without_frames_gets_the_rest(self):
        self.write_run()
        status, message = self.call(report.main, self.folder)
        self.assertEqual(status, 0)
        self.assertIn("no frames", message)
        self.assertEqual(self.page().count("<img"), 1)
        self.assertIn("finished", self.page())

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

    def test_series_allows_quoted_names_empty_cells_and_an_unfinished_row(self):
        (self.folder / "series.csv").write_text(SERIES + "2,1.0,1")
        series = read_series(self.folder, ["sweeps", "a,b.x"])
        np.testing.assert_array_equal(series["sweeps"], [0, 12])
        np.testing.assert_array_equal(series["a,b.x"], [np.nan, 3])
