"""A round table: members say how sure they are, confer until they agree, and vote by confidence.

After Chen, Saha and Bansal, "ReConcile" (2023), arXiv:2309.13007, without its recalibration or its demonstrations.
"""

import swarmbench

HOW_SURE = 'Before your answer, say how sure you are in a line "CONFIDENCE: P", where P is from 0 to 1.'


async def play(episode: swarmbench.Episode, rounds: int = 3):
    said = ""
    for _ in range(rounds):
        replies = await episode.ask(dict.fromkeys(episode.members, f"{said}{HOW_SURE}\n\n{episode.question}"))
        if len({reply.answer for reply in replies.values()}) == 1:
            break
        said = "".join(
            f"Someone at the table said:\n{replies[member].text}\n\n" for member in episode.shuffled(replies)
        )
    return swarmbench.vote(replies, weights={member: reply.confidence or 0 for member, reply in replies.items()})
