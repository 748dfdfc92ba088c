"""Ways to play through an environment."""

from collections import Counter


def sensibly(table, agent, rng):
    """Any action that keeps the deal going: a low bid, and no claim or concession."""
    legal = [move for move in table.view(agent).legal if move not in ("claim", "concede")]
    return table.encoding.action(rng.choice(legal[:2] if legal[0] == "pass" else legal))


def play_episode(table, rng):
    """What was shown at each turn and what was done, and then each agent's return."""
    turns, returns = [], Counter()
    for agent in table.agent_iter():
        seen, reward, terminated, truncated, _ = table.last()
        returns[agent] += reward
        action = None if terminated or truncated else sensibly(table, agent, rng)
        if action is not None:
            shown = seen["observation"].tobytes(), seen["action_mask"].tobytes()
            turns.append((agent, *shown, action))
        table.step(action)
    return turns, [returns[agent] for agent in table.possible_agents]
