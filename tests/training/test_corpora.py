import subprocess

import numpy as np
import pytest

from appliance.analysis.importance import ImportanceModel
from appliance.config.processing import InferenceSettings
from appliance.inference.backends import open_backend
from tools.corpora.labels import Word, examples
from tools.corpora.summaries import DEVELOPMENT, FOLDERS, read_meeting, read_split
from tools.evaluation.measures import measure

FILES = {
    "M.A.words.xml": """
        <w nite:id="w1" starttime="1" endtime="" c="W">We</w><w nite:id="w2" starttime="" endtime="2" c="APOSS">'ll</w>
        <w nite:id="w3" starttime="2" endtime="" c="W">re</w><w nite:id="w4" starttime="" endtime="" c="HYPH">-</w>
        <w nite:id="w5" starttime="" endtime="3" c="W">run</w><w nite:id="w6" starttime="3" endtime="3" c=".">.</w>
        <vocalsound nite:id="v1"/><w nite:id="w7" starttime="" endtime="60" c="W">T_V_</w>
        <w nite:id="w8" starttime="" endtime="" c="W">nine</w>""",
    "M.A.dialogue-acts.xml": """
        <dialogueact nite:id="d1"><nite:child href="M.A.words.xml#id(w1)..id(w6)"/></dialogueact>
        <dialogueact nite:id="d2"><nite:child href="M.A.words.xml#id(v1)..id(w8)"/></dialogueact>""",
    "M.extsumm.xml": '<extsumm><nite:child href="x#id(d1)"/><nite:child href="x#id(dangling)"/></extsumm>',
    "M.abssumm.xml": '<decisions><sentence nite:id="s1">Run it again.</sentence></decisions>',
    "M.summlink.xml": """<summlink><nite:pointer role="extractive" href="x#id(d1)"/>
        <nite:pointer role="abstractive" href="x#id(s1)"/></summlink>""",
}


def test_links_clitics_and_missing_times(tmp_path):
    folder = tmp_path / "icsi" / FOLDERS["icsi"][0]
    folder.mkdir(parents=True)
    for name, body in FILES.items():
        (folder / name).write_text(f'<nite:root xmlns:nite="http://nite.sourceforge.net/">{body}</nite:root>')
    assert read_meeting(tmp_path, "icsi", "M").words == [
        Word(0, 1, 2, "We'll", important=True, decision=True),
        Word(0, 2, 3, "re-run", important=True, decision=True),
        Word(0, 59.5, 60, "TV"),
    ]


def test_the_shipped_model_on_amis_development_meetings(shared_data, tmp_path):
    patterns = [f"*/{series}*" for series in DEVELOPMENT if series[0] != "B"]
    subprocess.run(
        ["tar", "-xf", shared_data / "corpora/ami.tar.xz", "-C", tmp_path, "--wildcards", *patterns],
        check=True,
    )
    meetings = [examples(meeting.words) for meeting in read_split(tmp_path, "ami", "development")]
    model = ImportanceModel(open_backend(InferenceSettings()))
    result = measure(
        meetings, [np.array([each.importance for each in model.score(m.utterances)]) for m in meetings]
    )
    assert len(meetings) == 20
    assert result["AUROC"] >= 0.86
    assert result["P@10"] >= 0.62
    longest = [np.array([each.end_s - each.start_s for each in meeting.utterances]) for meeting in meetings]
    assert measure(meetings, longest)["AUROC"] == pytest.approx(0.822, abs=0.001)
