from .exercises import typical


@typical.mistake("The dry days are counted too. They should be left out.")
def all_days(rain):
    return rain.mean()
