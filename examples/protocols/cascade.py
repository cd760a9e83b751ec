"""A cascade: the small members answer, and the large one, listed last, is asked only if they disagree.

After Yue et al., "Large Language Model Cascades with Mixture of Thoughts Representations for Cost-efficient
Reasoning" (2023), arXiv:2310.03094.
"""

import swarmbench


async def play(episode: swarmbench.Episode):
    *small, large = episode.listed
    replies = await episode.solo(small)
    answers = {reply.answer for reply in replies.values()}
    if len(replies) == len(small) and len(answers) == 1 and None not in answers:
        return answers.pop()
    return swarmbench.vote(await episode.solo([large])) or swarmbench.vote(replies)
