"""A debate on a ring: each member reads only its two neighbours.

After Li et al., "Improving Multi-Agent Debate with Sparse Communication Topology" (2024), arXiv:2406.11776.
"""

import swarmbench


async def play(episode: swarmbench.Episode, rounds: int = 3):
    ring = episode.shuffled(episode.members)
    replies = await episode.solo()
    for _ in range(rounds - 1):
        prompts = {}
        for place, member in enumerate(ring):
            near = dict.fromkeys([ring[place - 1], member, ring[(place + 1) % len(ring)]])
            heard = "\n\n".join(replies[other].text for other in near if other in replies)
            prompts[member] = f"You and your neighbours replied:\n\n{heard}\n\nAnswer again.\n\n{episode.question}"
        replies = await episode.ask(prompts)
    return swarmbench.vote(replies)
