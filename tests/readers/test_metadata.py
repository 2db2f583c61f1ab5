"""A table of metadata joins by id, by query or by image, and only ever adds columns."""

import pandas as pd
import pytest

import workbench
from tests.files import coco_results, coco_truth, open_study, write
from tests.readers.detection.test_extra_columns import BOX, values
from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.export.inputs import refuse_inputs
from workbench.readers.fingerprints import fingerprints_of
from workbench.readers.metadata.recognition import is_metadata_of
from workbench.utils.progress import no_progress
from workbench.workspace.arguments import request_for
from workbench.workspace.opening import open_request, reopening

SCORED = "id,y_true,y_score 11,1,0.9 12,1,0.3 13,0,0.6 14,0,0.1"


def table(folder, name, lines):
    return write(folder, name, lines.replace(" ", "\n") + "\n")


def of_table(folder, metadata, predictions=SCORED, **options):
    paths = [table(folder, "p.csv", predictions)]
    return open_study(paths, metadata=table(folder, "meta.csv", metadata), **options).result


def box_files(folder):
    truth = coco_truth([(1, 1, BOX)])
    for image, name in zip(truth["images"], ("val/a.jpg", "val/b.jpg", "val/c.jpg"), strict=True):
        image |= {"file_name": name, "light": "day"}
    return [write(folder, "found.json", coco_results([(1, 1, BOX, 0.9)])), write(folder, "truth.json", truth)]


def of_boxes(folder, metadata):
    return open_study(box_files(folder), metadata=table(folder, "meta.csv", metadata)).result.run


def column(result, name):
    return values([result.columns.feature(name)])[name]


def messages(run, code="metadata-unjoined"):
    return [note.message for note in run.notes if note.code == code]


@pytest.mark.parametrize(
    "metadata",
    [
        "file_name,camera val/c.jpg,rear val/a.jpg,front",
        "camera,shot rear,C:\\data\\val\\c.JPG front,C:\\data\\val\\a.jpg",
        "id,image,camera 1,c,rear 2,a,front",
        "Details,,Values file_name,camera,speed c.jpg,rear,4 a.jpg,front,5",
        "image_id,camera 3,rear 1,front 1,front",
        ",image_id,camera 0,3.0,rear 1,1.0,front 2,,top",
    ],
)
def test_images_join_by_name_or_by_id(metadata, tmp_path):
    run = of_boxes(tmp_path, metadata)
    assert values(run.dataset.image_columns)["camera"] == ["front", None, "rear"]
    assert 'nothing on 1 of 3 images (first: "val/b.jpg")' in messages(run)[0]


def test_a_taken_name_gets_a_prefix(tmp_path):
    run = of_boxes(tmp_path, "file_name,LIGHT,size a.jpg,dim,3")
    assert list(values(run.dataset.image_columns)) == ["light", "metadata_LIGHT", "image_size"]
    assert '"metadata_LIGHT", "image_size"' in messages(run, "metadata-renamed")[0]


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        (
            "file_name,camera x.jpg,rear",
            'Nothing .* joins: its "file_name" has "x.jpg", and the images are "val/a.jpg"',
        ),
        ("id,file_name,camera 1,x.jpg,rear", 'Nothing .* "x.jpg"'),
        (",speed 1,5 2,6 3,7", "no column names the images"),
        ("file_name,camera a.jpg,rear a.jpg,front", 'line 3: "a.jpg" comes again .* "front" .* line 2 has "rear"'),
        ("file_name a.jpg", "no columns to add"),
    ],
)
def test_metadata_of_images_is_refused_with_the_cause(metadata, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        of_boxes(tmp_path, metadata)


def test_rows_join_by_id_and_both_sides_are_reported(tmp_path):
    result = of_table(tmp_path, "ID,city 14,Rome 99,Oslo 11.0,Bern 12,Rome")
    assert column(result, "city") == ["Bern", "Rome", None, "Rome"]
    assert messages(result.run) == [
        "meta.csv has nothing on 1 of 4 rows (first: line 4), so its columns are empty there.",
        'In meta.csv, 1 of 4 rows joined no row (first: "99", line 3).',
    ]


@pytest.mark.parametrize(
    ("header", "keys", "metadata"),
    [
        ("id", ["9007199254740993", "9007199254740992"], "id,v 9007199254740992,b 9007199254740993,a"),
        ("id", ["007", "7"], "id,v 7,b 007,a"),
        ("id", ["1", "2"], "sample_id,v 2,b 1,a"),
        ("id", ["k", "m"], "v,ticket b,m a,k"),
        ("id,customer_id", ["1,8", "2,7"], "customer_id,v 7,b 8,a"),
        ("image", ["val/1.jpg", "val/2.jpg"], "file,v 2.jpg,b 1.jpg,a"),
        ("", ["5", "2"], ",v 2,b 5,a"),
        ("shop,day", ["x,2", "x,1"], "shop,day,v x,1,b x,2,a y,1,c"),
    ],
)
def test_the_key_is_found(header, keys, metadata, tmp_path):
    predictions = f"{header},y_true,y_score {keys[0]},1,0.9 {keys[1]},0,0.2"
    assert column(of_table(tmp_path, metadata, predictions), "v") == ["a", "b"]


@pytest.mark.parametrize(
    ("predictions", "metadata", "cause"),
    [
        ("y_true,y_score 1,0.9 0,0.2", "city,age Rome,1 Oslo,2", "never joined by position"),
        (",y_true,y_score 0,1,0.9 1,0,0.2", ",city 0,Rome 1,Oslo", "never joined by position"),
        ("id,y_true,y_score 1,1,0.9 2,0,0.2", "age,city 1,Rome 2,Oslo", 'needs a column "id"'),
        (SCORED, "id,city 1,Rome", 'its "id" begins "1", and "id" of p.csv begins "11"'),
        (SCORED, "id,city 11,Rome 11,Oslo", '"11" comes again in "id", but with "Oslo" in "city"'),
    ],
)
def test_metadata_of_rows_is_refused_with_the_cause(predictions, metadata, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        of_table(tmp_path, metadata, predictions)


def test_no_column_takes_a_role_or_changes_a_metric(tmp_path):
    rows = "11,0,5,train,a,0.9 12,0,1,test,b,0.3 13,1,9,test,a,0.6"
    result = of_table(tmp_path, f"id,y_true,sample_weight,split,model,y_score {rows}")
    plain = open_study([tmp_path / "p.csv"]).result
    assert (result.metrics, result.run.roles) == (plain.metrics, plain.run.roles)
    assert result.columns.inputs == ["metadata_y_true", "sample_weight", "split", "model"]
    assert of_table(tmp_path, "id,split 11,a 13,a 12,b", where="split = a").units == 2


def test_a_ranking_joins_by_query(tmp_path):
    ranking = "query,item,score,relevance q1,a,2.5,0 q1,b,1.5,1 q2,a,0.5,1 q3,a,0.5,1"
    result = of_table(tmp_path, "qid,language q2,fr q1,en", ranking)
    assert column(result, "language") == ["en", "fr", None]
    assert '1 of 3 queries (first: "q3")' in messages(result.run)[0]


def test_one_table_serves_several_splits(tmp_path):
    predictions = "id,split,y_true,y_score a,train,1,0.9 b,train,0,0.2 c,test,1,0.8 d,test,0,0.3"
    metadata = table(tmp_path, "meta.csv", "id,age d,4 c,3 b,2 a,1")
    results = open_study([table(tmp_path, "p.csv", predictions)], metadata=metadata).results
    assert [(column(each, "age"), messages(each.run)) for each in results] == [([1, 2], []), ([3, 4], [])]


@pytest.mark.parametrize("write_as", ["to_parquet", "to_excel", "to_json", None])
def test_any_format_and_a_data_frame_will_do(write_as, tmp_path):
    metadata = pd.DataFrame({"id": [14, 12, 11], "city": ["Rome", "Rome", "Bern"]})
    if write_as:
        getattr(metadata, write_as)(metadata := tmp_path / f"meta.{write_as[3:].replace('excel', 'xlsx')}")
    document = workbench.evaluate(table(tmp_path, "p.csv", SCORED), metadata=metadata, by="city").to_dict()
    assert {"Bern", "Rome"} <= set(document["runs"][0]["slices"])


def test_it_has_an_encoding_and_a_key_of_its_own(tmp_path):
    paths, metadata = [table(tmp_path, "p.csv", SCORED)], write(tmp_path, "m.csv", "n,city\n11,Köln\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"m\.csv:cp1252"):
        open_study(paths, metadata=metadata)
    request = request_for(paths, {"metadata": metadata, "encoding": "m.csv:cp1252", "column": ["m.csv:id=n"]})
    assert column(open_request(request).study.result, "city") == ["Köln", None, None, None]


def test_it_is_an_input_but_no_file_of_predictions(tmp_path):
    predictions, metadata = table(tmp_path, "p.csv", SCORED), table(tmp_path, "meta.csv", "id,city 11,Rome")
    opened = open_request(request_for([predictions], {"metadata": metadata}))
    assert len(open_study([metadata, predictions], metadata=metadata).results) == 1
    state = reopening(opened.state, opened.study)
    assert (state.paths, state.inputs) == ((predictions,), [predictions, metadata])
    assert fingerprints_of([opened.study.result.run], no_progress)[metadata]
    with pytest.raises(InputError, match="among the inputs"):
        refuse_inputs(opened.study, metadata)


@pytest.mark.parametrize(
    ("has_boxes", "lines", "is_metadata"),
    [
        (False, "id,city,share,is_new 11,Rome,0.5,1 12,Oslo,0.25,0", True),
        (False, "id,city 98,Rome 99,Oslo", False),
        (False, "id,y_score 11,0.5 12,0.25", False),
        (False, SCORED, False),
        (True, "file_name,camera,speed a.jpg,rear,4", True),
        (True, "file_name,class,xmin,ymin,xmax,ymax a.jpg,cat,1,1,5,5", False),
        (True, "file_name,label,prediction a.jpg,cat,dog", False),
    ],
)
def test_a_table_describes_the_runs_if_it_joins_and_predicts_nothing(has_boxes, lines, is_metadata, tmp_path):
    run = open_study(box_files(tmp_path) if has_boxes else [table(tmp_path, "p.csv", SCORED)]).result.run
    assert is_metadata_of([run], table(tmp_path, "new.csv", lines), ImportOptions(), no_progress) is is_metadata
