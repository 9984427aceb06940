from wheelyard._core.shared_work import SharedWork


def test_a_result_is_shared_as_it_was_made_and_only_while_it_is_used(tmp_path):
    (tmp_path / "kept").mkdir()
    shared = SharedWork(tmp_path / "kept")
    output = tmp_path / "output"
    made = []

    def wheel(*texts):
        for text in texts:

            def make(text=text):
                made.append(text)
                output.write_text(text)
                return [text]

            value = shared.once(lambda text=text: text, make, [output])
            assert (value, output.read_text()) == ([text], text)
            value.append("edited by a later step")
            output.write_text("edited by a later step")
        shared.finish_wheel()

    wheel("library", "module for 3.10")
    wheel("library")
    wheel("library", "module for 3.12")
    assert made == ["library", "module for 3.10", "module for 3.12"]
    kept = sorted(file.read_text() for file in tmp_path.glob("kept/*/*"))
    assert kept == ["library", "module for 3.12"]
