import com.google.inject.Module;
import com.google.inject.multibindings.MapBinder;
import io.trino.plugin.deltalake.DeltaLakeConnectorFactory;
import io.trino.plugin.deltalake.transactionlog.writer.LocalTransactionLogSynchronizer;
import io.trino.plugin.deltalake.transactionlog.writer.TransactionLogSynchronizer;
import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The connector `delta_folder`, which is Trino's `delta_lake` with leave to commit in a local folder. Trino has the
 * class that does so, and binds it only in its own tests.
 */
public final class FolderPlugin implements Plugin, ConnectorFactory {
  @Override
  public Iterable<ConnectorFactory> getConnectorFactories() {
    return List.of(this);
  }

  @Override
  public String getName() {
    return "delta_folder";
  }

  @Override
  public Connector create(String catalog, Map<String, String> settings, ConnectorContext context) {
    Module commits = binder -> {
      var byScheme = MapBinder.newMapBinder(binder, String.class, TransactionLogSynchronizer.class);
      byScheme.addBinding("local").to(LocalTransactionLogSynchronizer.class);
    };
    return DeltaLakeConnectorFactory.createConnector(catalog, settings, context, Optional.empty(), commits);
  }
}
