def check_words(utterances):
    """What holds for the words of every recognised utterance."""
    assert utterances
    for utterance in utterances:
        words = utterance.words
        assert "".join(word.text for word in words).strip() == utterance.text
        times = [time for word in words for time in (word.start_s, word.end_s)]
        bounded = [utterance.start_s, *times, utterance.end_s]
        assert bounded == sorted(bounded)
        assert times == [round(time, 3) for time in times]
        assert all(
            word.start_s < word.end_s and word.language and 0 <= word.confidence <= 1 for word in words
        )
